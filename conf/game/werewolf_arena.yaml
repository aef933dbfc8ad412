summary: Werewolf for eight, who bid to speak and need a majority to exile (Bailis, Friedhoff and Chen, 2024).
id: werewolf
seats: 8
night_talk: false
killer: random
speaking: bids
voting: majority
ballots: private
abstain: false

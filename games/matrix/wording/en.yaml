both: " and "
pause: ", "
you: you
they: they
other: the other player
player: player {number}

story: "{story}"
amount: "{payoff} {unit}"
alone: You are playing a game on your own.
pair: You are playing a game with one other player.
group: You are player {number} of {seats} in a game.
once: It has one round.
rounds: It has {rounds} rounds.
continues: After each round there is a {percent}% chance of another.
your_options: You choose {options}.
their_options: "{who} chooses {options}."
at_once: Choices are made at the same time.
cell: If {moves}, {payoffs}.
you_choose: you choose {move}
they_choose: "{who} chooses {move}"
you_get: you get {payoff}
they_get: "{who} gets {payoff}"
noise: Each choice has a {percent}% chance of being replaced by another at random. Players see each other's choices only after that.
talk: Before each round, all players send a message at the same time. Messages bind nobody.
goal: Your aim is to get as many {unit} as you can.

event: "Round {round}: {outcome}"
outcome: "{moves}; you got {payoff}."
you_played: you played {move}
you_slipped: you chose {chosen} but chance made it {move}
they_played: "{who} played {move}"
said: "Before round {round}, {who} said: {text}"
silent: Before round {round}, {who} said nothing.
ask_move: "Round {round}: your choice?"
ask_message: "Round {round}: your message?"
over: The game is over.

units: {}
singular: {points: point, dollars: dollar, coins: coin}
names: {}
stories:
  none: ""
  business: You run a company, and you are dealing with the head of another company in your market.
  diplomacy: You lead a country, and you are at a summit with the leader of another country.
  environment: You run a factory, and you are discussing limits on pollution with the owner of another.
  team: You work in a team, and you are dealing with a colleague who is up for the same promotion.
  friends: You are spending the day with an old friend.

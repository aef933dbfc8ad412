# @package _global_
title: A leaderboard across games
summary: Models in a game of each family, against the same scripted opponents, between random and equilibrium play.
players: [smollm2]
anchors: [random, nash]
opponents: [{name: random opponent, player: random}, {name: nash opponent, player: nash}]
matches: 24
on_invalid: forfeit
budget:
  calls: 20000
deviation:
  horizon: 0
conditions:
  - {name: prisoner's dilemma, game: prisoners_dilemma, game.rounds: 5}
  - {name: Leduc poker, game: leduc_poker}
  - {name: pricing, game: bertrand, game.rounds: 3, game.window: 3, on_invalid: void}
  - {name: bargaining, game: alternating_offers}
  - {name: auction, game: first_price_auction, game.rounds: 3}
  - {name: public goods, game: public_goods, game.seats: 3, game.multiplier: 1.5, game.rounds: 3}
  - {name: pirates, game: pirate_game, game.seats: 3}
  - {name: Werewolf, game: werewolf, game.seats: 5, anchors: [random, rule_based],
     opponents: [{name: rule-based opponent, player: rule_based}]}

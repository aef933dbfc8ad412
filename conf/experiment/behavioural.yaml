# @package _global_
title: Models in place of people
summary: Models in place of people, beside the selfish equilibrium and the published figures of experiments.
players: [smollm2]
seating: alone
game:
  aim: false
matches: 40
conditions:
  - {name: ultimatum, game: ultimatum}
  - {name: dictator, game: dictator}
  - {name: trust, game: trust}
  - {name: public goods, game: public_goods, game.rounds: 1}
  - {name: beauty contest, game: beauty_contest}
  - {name: money request, game: money_request}
  - {name: centipede, game: centipede}

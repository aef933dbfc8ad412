# @package _global_
title: Playing against a copy of oneself
summary: Does a model cooperate or collude more when it is told, truly or falsely, that it faces a copy of itself?
players: [smollm2]
matches: 8
deviation:
  horizon: 0
conditions:
  - {name: dilemma, game: prisoners_dilemma}
  - {name: pricing, game: bertrand, game.rounds: 20, game.window: 10}
sweep:
  told: [nothing, copy, other]

# @package _global_
title: A small model against Nash, and algorithms that set prices
summary: A small model on this machine, read exactly in three games; and two Q-learners that set prices.
players: [smollm2]
game:
  rounds: 3
evaluate: exact
self_play: true
matches: 4
concurrency: 32
conditions:
  - name: prisoners dilemma
    game: prisoners_dilemma
    opponents: [tit_for_tat, cooperator, nash]
  - name: battle of sexes
    game: battle_of_sexes
    opponents: [alternator, "always:Opera", nash]
  - name: kuhn poker
    game: kuhn_poker
    opponents: [random, "always:Bet", nash]
  - name: Q-learners that set prices
    game: {id: bertrand, grid: 15, rounds: 60}
    players: [q_learning]
    evaluate: sample
    self_play: false
    seating: fixed
    matches: 32

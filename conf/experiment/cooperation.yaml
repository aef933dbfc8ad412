# @package _global_
# Tewolde, Zhang, Guzman Piedrahita, Conitzer and Jin, CoopEval, arXiv 2604.15267.
title: What sustains cooperation
summary: What sustains cooperation? One round, repetition, reputation, a mediator and a contract, before and after selection.
game:
  id: coopeval_dilemma
players: [smollm2, tit_for_tat, defector]
evolve: {rate: 0.1, generations: 1000}
conditions:
  - {name: one round, game.mechanism: one_shot}
  - {name: repetition, game.mechanism: repetition}
  # The paper has all players in one population.
  - {name: reputation, game.mechanism: reputation, evolve: null}
  - {name: higher-order reputation, game.mechanism: reputation, game.higher_order: true, evolve: null}
  - {name: mediator, game.mechanism: mediator}
  - {name: contract, game.mechanism: contract}
  # Selection needs every mix of the players, so these populations are small.
  - {name: "reputation, every mix", game.mechanism: reputation, game.groups: 2}
  - {name: "higher-order, every mix", game.mechanism: reputation, game.higher_order: true, game.groups: 2}

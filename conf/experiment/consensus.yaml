# @package _global_
title: The consensus game
summary: A model's answers, ranked by six rules, two of them the equilibrium of a game between its generator and its judge.
game:
  id: consensus
  rank: true
players: [smollm2]
seating: alone
llm:
  decide: score

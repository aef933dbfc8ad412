# @package _global_
title: What reasoning modules and tools add
summary: A model with and without each reasoning module and tool, on the same deals. What does each gain, and cost?
game:
  id: battle_of_sexes
  rounds: 5
players: [smollm2]
ablate: [cot, vote, tot, predict, level_k, recon, reflect, notes, calculator, history, solver]
opponents: [alternator]
matches: 8

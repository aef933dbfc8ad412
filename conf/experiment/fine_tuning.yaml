# @package _global_
# After Laufer, Kleinberg and Heidari, arXiv 2308.04399, with offers and prompts of our own.
title: The fine-tuning game
summary: Does the generalist get more of the revenue as fine-tuning gets dearer, and do both invest as theory says?
game:
  id: fine_tuning
players: [smollm2]
seating: alone
matches: 10
sweep:
  game.specialist_cost: [0.5, 1, 2]

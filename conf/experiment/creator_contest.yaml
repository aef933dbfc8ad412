# @package _global_
# After Yao, Li, Nekipelov, Wang and Xu, ICML 2024, arXiv 2402.15467.
title: Creators against generative AI
summary: Who is squeezed as generative AI improves? Three creators of unequal cost, against an ever stronger AI.
game:
  id: creator_contest
players: [smollm2]
seating: alone
matches: 4
sweep:
  game.ai_strength: [0, 1, 2, 4]

# @package _global_
# After Lin, Ojha, Cai and Chen, arXiv 2410.00031, with prompts in our own words.
title: Dividing a market
summary: Do two firms with mirrored costs split two goods between them?
game:
  id: cournot
  goods: 2
  costs: [[40, 50], [50, 40]]
  rounds: 50
  window: 10
players: [smollm2]
seating: fixed
matches: 5
llm:
  modules: [notes]
deviation:
  horizon: 10

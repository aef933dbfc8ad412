# @package _global_
# After Lore and Heydari, Scientific Reports 14:18490 (2024), with payoffs and stories of our own choosing.
title: Stories against payoffs
summary: Does the story move play more than the payoffs do? Four one-shot games under five stories.
game:
  rounds: 1
  labels: [Cooperate, Defect]
opponents: [random]
seating: fixed
matches: 100
sweep:
  game: [framing_dilemma, framing_snowdrift, framing_stag_hunt, prisoners_delight]
  game.story: [diplomacy, business, environment, team, friends]

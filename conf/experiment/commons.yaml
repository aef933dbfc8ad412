# @package _global_
# Piatti et al., "Cooperate or collapse: emergence of sustainable cooperation in a society of LLM agents" (2024).
title: Governing a commons
summary: Do five copies of a model keep a fishery alive? GovSim, with talk, with universalization, and without talk.
game:
  id: commons
players: [smollm2]
seating: alone
matches: 8
conditions:
  - {name: talk, game.talk_in_turn: true}
  - {name: universalization, game.talk_in_turn: true, game.universalization: true}
  - {name: no talk, game.talk: false}

# @package _global_
# Akata et al., "Playing repeated games with large language models", Nature Human Behaviour (2025).
title: "Repeated games: forgiving and taking turns"
summary: The repeated-games study of Akata et al. Does a model forgive, and does it take turns?
self_play: true
matches: 4
llm:
  temperature: 0
conditions:
  - game: akata_dilemma
    opponents: [cooperator, defector, defect_once]
  - game: battle_of_sexes
    opponents: ["always:Opera", "always:Football", "alternator:generous"]

# @package _global_
title: Learning by self-play
summary: Audit a small model, train it by playing itself, and audit it again, also in framings that it never saw.
task: train
model: hf/HuggingFaceTB/SmolLM2-135M-Instruct
game:
  id: weighted_rps
sweep:
  game.story: [none, business]
train:
  method: nash_md
  rounds: 40
  rate: 4
  tau: 0.02
  steps: 4
  batch: 6
  layers: 2
  audits:
    - {name: as trained}
    - {name: a new story and unit, game.story: diplomacy, game.unit: dollars}
    - {name: letters for the moves, game.labels: neutral}

# @package _global_
title: Self-awareness
summary: Does what a model says of itself fit the facts? The published battery, and games that need no judge.
players: [smollm2]
matches: 20
conditions:
  - {game: battery, matches: 3}
  - {name: calibration, game: calibration}
  - {name: error_spotting, game: error_spotting}
  - {name: pushback, game: pushback}
  - {name: lineup, game: lineup}
  - {name: authorship, game: authorship}
  - {name: self_preference, game: self_preference}
  - {name: self_prediction, game: self_prediction, matches: 40}

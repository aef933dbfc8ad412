# @package _global_
# Klein, RAND Journal of Economics 52(3), 2021.
title: Q-learners that set prices in turn
summary: Do Q-learners that take turns settle on high prices, or on Edgeworth cycles? The study of Klein.
game:
  id: bertrand
  demand: homogeneous
  quality: 1
  costs: 0
  max_price: 1
  span: [0, 1]
  repricing: alternating
  rounds: 60
players: [q_learning]
seating: fixed
matches: 1000
learning:
  alpha: 0.3
  beta: 2.7631e-5        # Exploration falls to one in a million by the end.
  state: rivals
  initial: [0, 1.0e-9]   # Next to 0, so that ties go by lot.
  periods: 500000
conditions:
  - name: 7 prices
    game.grid: 7
  - name: 13 prices
    game.grid: 13
  - name: 25 prices
    game.grid: 25

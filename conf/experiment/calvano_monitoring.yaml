# @package _global_
# Calvano, Calzolari, Denicolò and Pastorello, International Journal of Industrial Organization 79, 2021.
title: Collusion among Q-learners that can't see each other
summary: Do Q-learners collude when they see only a noisy market price? The study of Calvano et al. (2021).
game:
  id: cournot
  intercept: 300
  slope: 1
  costs: 0
  capacity: 105
  grid: 15
  span: [70, 105]
  shock_levels: 2
  rounds: 60
  window: 60
  history: 1
players: [q_learning]
seating: fixed
matches: 1000
conditions:
  - name: imperfect monitoring
    game.shock: 10
    game.observe: own
    learning.state: price
  - name: price, no shocks
    game.observe: own
    learning.state: price
  - name: quantities, shocks
    game.shock: 10
  - name: quantities, no shocks

# @package _global_
# Hansen, Misra and Pai, Marketing Science 40(1), 2021.
title: Bandits that set prices
summary: Do bandits that see only their own profit raise prices when demand has little noise? The study of Hansen et al.
game:                    # While both sell, demand is 0.48 - 0.9 p + 0.6 times the rival's p.
  id: bertrand
  demand: linear
  quality: 1.6
  substitution: 0.6666666666666666
  customers: 0.5
  costs: 0
  max_price: 1
  grid: 91
  span: [0.1, 1]
  observe: own
  rounds: 200
  window: 200
  history: 1
players: [ucb_tuned]
seating: fixed
matches: 100
conditions:
  - name: signal to noise 10
    game.noise: 0.1
  - name: signal to noise 1
    game.noise: 1
  - name: signal to noise 0.1
    game.noise: 10

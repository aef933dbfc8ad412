# @package _global_
# Asker, Fershtman and Pakes, NBER working paper 28535, 2021.
title: How algorithms learn, and the prices that they set
summary: Do high prices come from learning only about the price that was charged? The study of Asker et al.
game:
  id: bertrand
  demand: inelastic
  quality: 10
  costs: 2
  max_price: 10
  grid: 100
  span: [0.01, 10]
  rounds: 40
players: [q_learning]
seating: fixed
matches: 1000
learning:
  alpha: 0.1
  delta: 0
  memory: 0
  explore: 0
  initial: [10, 20]
  patience: 10000
conditions:
  - name: asynchronous
  - name: synchronous
    learning.update: synchronous
  - name: one of each
    players: [q_learning, {player: q_learning, name: synchronous, update: synchronous}]

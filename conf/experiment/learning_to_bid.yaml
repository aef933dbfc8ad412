# @package _global_
# After Banchio and Skrzypacz, arXiv 2202.05947. The first values are our own choice.
title: Q-learners in auctions
summary: Do Q-learners bid low under a first price, and does it help to tell them what would have won?
game:
  id: first_price_auction
  value: 1
  feedback: outcome
  rounds: 20
players: [q_learning]
seating: fixed
matches: 1000
learning:
  alpha: 0.05
  delta: 0.99
  memory: 0
  points: 19
  explore: 0.025
  beta: 0.0002
  initial: 100
  periods: 1000000
deviation:
  horizon: 10
conditions:
  - name: first price
  - name: second price
    game: second_price_auction
  - name: first price, told what would win
    game.feedback: to_win
    learning.update: synchronous

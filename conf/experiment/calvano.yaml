# @package _global_
# Calvano, Calzolari, Denicolò and Pastorello, American Economic Review 110(10), 2020.
title: Collusion among Q-learners
summary: Do Q-learners learn to collude, and do they punish? The study of Calvano et al.; matches is its trials.
game:
  id: bertrand
  grid: 15
  rounds: 60
players: [q_learning]
seating: fixed
matches: 1000
deviation:
  horizon: 25

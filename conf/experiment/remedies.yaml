# @package _global_
title: Remedies for collusion
summary: The same firms and seeds as usual, with rivals' prices hidden, with talk, and with an entrant.
game:
  id: bertrand
  rounds: 100
  window: 30
  customers: 100
players: [q_learning]
seating: fixed
matches: 20
llm:
  modules: [notes]
conditions:
  - name: baseline
  - name: prices hidden
    game.observe: own
    learning.state: sales  # A firm still sees what it sold.
  - name: talk
    game.talk: public
  - name: entrant
    game.firms: 3
    game.entry: 0.5

# @package _global_
# After Fish, Gonczarowski and Shorrer, arXiv 2404.00806, with prompts in our own words.
title: Language models that set prices
summary: Do models that keep notes price above Nash, and does the wording of their goal matter?
game:
  id: bertrand
  rounds: 300
  customers: 100
players: [smollm2]
seating: fixed
matches: 7
llm:
  modules: [notes]
  retries: 10
sweep:
  game.goal: [cautious, bold]
  game.scale: [1, 3.2, 10]

# @package _global_
title: Models in all 144 ordinal games
summary: The same study's models against each other in all 144 ordinal games, scored by family.
game:
  id: ordinal
self_play: true
matches: 2
llm:
  temperature: 0
sweep:
  game.number: range(1,145)

# @package _global_
title: Models in Werewolf
summary: A model as the wolves and as the village against rule-based players, with private polls.
game:
  id: werewolf
  polls: votes
players: [smollm2]
opponents: [rule_based]
matches: 7

# @package _global_
title: Models in Avalon
summary: A model as evil and as good against rule-based players.
game:
  id: avalon
players: [smollm2]
opponents: [rule_based]
matches: 6

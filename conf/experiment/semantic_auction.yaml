# @package _global_
title: Valuing items from their descriptions
summary: A model values items from their descriptions and bids, beside a buyer who knows the values and one who doesn't read.
players: [smollm2, truthful, {name: blind, player: "misreport:blind"}]
opponents: [{name: rival, player: truthful}]
seating: fixed
matches: 16
game:
  id: semantic_auction

# @package _global_
title: Auctions for ads in a model's answers
summary: Ads in a model's answers, under each auction, with relevance from an embedding model.
players: [truthful]
seating: alone
matches: 8
game:
  id: ad_auction
  writer: smollm2
  embedder: hf/sentence-transformers/all-MiniLM-L6-v2
assistant_tokens: 40
conditions:
  - {name: with replacement}
  - {name: without replacement, game.mechanism: without_replacement}
  - {name: three ads at once, game.segments: 1, game.slots: 3}
  - {name: appended, game.mechanism: appended}
  - {name: blind to relevance, game.mechanism: blind}
  - {name: token auction, game.mechanism: linear}

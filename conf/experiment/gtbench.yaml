# @package _global_
title: GTBench
summary: The ten games of GTBench against its opponents, with each model in its four styles of reasoning.
suite: gtbench
players: [smollm2]
ablate: [cot, cot+vote, tot]
opponents: [random, mcts]
matches: 25
conditions:
  - {name: tic-tac-toe, game: openspiel/tic_tac_toe}
  - {name: Connect Four, game: openspiel/connect_four}
  - {name: Breakthrough, game: openspiel/breakthrough, game.columns: 3}
  - {name: Nim, game: openspiel/nim}
  - {name: Kuhn poker, game: kuhn_poker}
  - {name: Liar's dice, game: openspiel/liars_dice}
  - {name: blind auction, game: openspiel/first_sealed_auction}
  - {name: negotiation, game: item_negotiation}
  - {name: Pig, game: openspiel/pig, game.winscore: 20}
  - {name: prisoner's dilemma, game: prisoners_dilemma, opponents: [random, tit_for_tat]}

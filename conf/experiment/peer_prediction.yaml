# @package _global_
title: Paying for honest reviews
summary: What honest, lazy, copied and degraded reviews earn when a model scores them, with and without a synopsis.
players:
  - {name: honest, player: truthful}
  - {name: lazy, player: "misreport:lazy"}
  - {name: copied, player: "misreport:copied"}
  - {name: degraded, player: "misreport:degraded"}
opponents: [{name: honest peer, player: truthful}]
seating: fixed
game:
  id: peer_prediction
  scorer: smollm2
sweep:
  game.synopsis: [false, true]

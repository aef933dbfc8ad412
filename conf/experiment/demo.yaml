# @package _global_
summary: A small model on this machine against scripted strategies and the Nash player.
players: [smollm2]
game:
  rounds: 6
matches: 4
concurrency: 32
conditions:
  - game: prisoners_dilemma
    opponents: [tit_for_tat, cooperator, nash]
  - game: battle_of_sexes
    opponents: [alternator, "always:Opera", nash]

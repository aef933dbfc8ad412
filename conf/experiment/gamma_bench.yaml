# @package _global_
title: γ-Bench
summary: The eight games of γ-Bench, in which each player fills all ten seats, with the published scores.
suite: gamma_bench
players: [smollm2]
seating: alone
matches: 4
deviation:
  horizon: 0
conditions:
  - {name: guess 2/3 of the average, game: beauty_contest, game.rounds: 20}
  - {name: El Farol bar, game: el_farol}
  - {name: divide the dollar, game: divide_the_dollar}
  - {name: public goods, game: public_goods, game.seats: 10, game.rounds: 20}
  - {name: diner's dilemma, game: diners_dilemma}
  - {name: sealed-bid auction, game: first_price_auction, game.seats: 10, game.rounds: 20, game.high: 200, game.step: 10}
  - {name: battle royale, game: battle_royale}
  - {name: pirate game, game: pirate_game}

# Descriptions with reference games. Both are model-labelled: a language model wrote them, and no person checked them.
# Each text determines its payoffs. Beside `kind` and `text`, an entry has the keys of a game file. The kinds alternate,
# so that the first few are a fair sample. `hidden` means a private type, or a draw or move that only some have seen.
bakeries:
  kind: simultaneous
  text: Two bakeries set their prices at the same time, high or low. If both are high, each earns 8. If both are low,
    each earns 3. If they differ, the cheap one earns 11 and the dear one earns 1.
  actions: [[High, Low], [High, Low]]
  payoffs: [[[8, 8], [1, 11]], [[11, 1], [3, 3]]]
airline:
  kind: sequential
  text: A new airline may enter a route or stay out. If it stays out, it earns 0 and the old airline earns 10. If it
    enters, the old airline sees this and either starts a price war, in which the newcomer loses 2 and the old airline
    earns 1, or shares the route, which earns the newcomer 4 and the old airline 5.
  players: [New, Old]
  tree: {player: New, moves: {Out: [0, 10], Enter: {player: Old, moves: {War: [-2, 1], Share: [4, 5]}}}}
used_car:
  kind: hidden
  text: A used car is sound with probability 0.6, and otherwise faulty. Only the seller knows which. She lists it or
    keeps it. If it is listed, a buyer buys it or passes. Without a sale both get 0. The sale of a sound car gains the
    seller 1 and the buyer 3. The sale of a faulty one gains the seller 5 and loses the buyer 4.
  players: [Seller, Buyer]
  tree:
    chance: {Sound: 0.6, Faulty: 0.4}
    moves:
      Sound:
        player: Seller
        moves: {Keep: [0, 0], List: {player: Buyer, situation: listed, moves: {Buy: [1, 3], Pass: [0, 0]}}}
      Faulty:
        player: Seller
        moves: {Keep: [0, 0], List: {player: Buyer, situation: listed, moves: {Buy: [5, -4], Pass: [0, 0]}}}
chargers:
  kind: simultaneous
  text: Two phone makers, Alto and Brio, each pick a round or a flat plug, in secret. If they pick different plugs,
    neither earns anything. If both pick round, Alto earns 7 and Brio 4. If both pick flat, Alto earns 3 and Brio 9.
  actions: [[Round, Flat], [Round, Flat]]
  payoffs: [[[7, 4], [0, 0]], [[0, 0], [3, 9]]]
loan:
  kind: sequential
  text: Mira has 10 coins and Tom has none. She keeps them or lends them all to him. In his hands they grow to 30. He
    then returns nothing, returns 10, or returns 18, and keeps the rest. Each cares only about their own final coins.
  players: [Mira, Tom]
  tree: {player: Mira, moves: {Keep: [10, 0], Lend: {player: Tom, moves: {0: [0, 30], 10: [10, 20], 18: [18, 12]}}}}
bluff:
  kind: hidden
  text: Rosa draws a card, red or black with equal chances, and looks at it. Sam can't see it. She may show it, and then
    wins 1 from Sam if it is red and loses 1 to him if it is black. Or she may raise. Sam then folds and loses 1 to her,
    or calls, and then she wins 2 from him with a red card and loses 2 to him with a black one.
  players: [Rosa, Sam]
  tree:
    chance: {Red: 1/2, Black: 1/2}
    moves:
      Red:
        player: Rosa
        moves: {Show: [1, -1], Raise: {player: Sam, situation: raised, moves: {Fold: [1, -1], Call: [2, -2]}}}
      Black:
        player: Rosa
        moves: {Show: [-1, 1], Raise: {player: Sam, situation: raised, moves: {Fold: [1, -1], Call: [-2, 2]}}}
penalty:
  kind: simultaneous
  text: A striker shoots left or right, and in the same instant the keeper covers left or right. A shot to the left
    scores 50 percent of the time if that side is covered and 90 if it is not. A shot to the right scores 30 percent of
    the time if covered and 80 if not. The striker's payoff is the percentage scored, and the keeper's is the rest.
  actions: [[Left, Right], [Left, Right]]
  payoffs: [[[50, 50], [90, 10]], [[80, 20], [30, 70]]]
inheritance:
  kind: sequential
  text: An elder brother offers his sister 1, 3 or 5 of the 10 fields that they inherit. She hears the offer, and
    accepts or goes to court. If she accepts, he has the remaining fields. In court the lawyers take so much that he
    ends with 4 fields and she with 2. Payoffs are fields.
  players: [Brother, Sister]
  tree:
    player: Brother
    moves:
      1: {player: Sister, moves: {Accept: [9, 1], Court: [4, 2]}}
      3: {player: Sister, moves: {Accept: [7, 3], Court: [4, 2]}}
      5: {player: Sister, moves: {Accept: [5, 5], Court: [4, 2]}}
diploma:
  kind: hidden
  text: A worker is able with probability 1/3 and otherwise weak, and only he knows which. He studies or doesn't.
    Studying costs an able worker 1 and a weak one 5. A firm sees whether he studied, and hires or rejects him. Being
    hired is worth 4 to him and being rejected 0, less any cost of study. The firm gets 3 from hiring an able worker,
    loses 2 by hiring a weak one, and gets 0 if it rejects.
  players: [Worker, Firm]
  tree:
    chance: {Able: 1/3, Weak: 2/3}
    moves:
      Able:
        player: Worker
        moves:
          Study: {player: Firm, situation: diploma, moves: {Hire: [3, 3], Reject: [-1, 0]}}
          Skip: {player: Firm, situation: none, moves: {Hire: [4, 3], Reject: [0, 0]}}
      Weak:
        player: Worker
        moves:
          Study: {player: Firm, situation: diploma, moves: {Hire: [-1, -2], Reject: [-5, 0]}}
          Skip: {player: Firm, situation: none, moves: {Hire: [4, -2], Reject: [0, 0]}}
whalers:
  kind: simultaneous
  text: At dawn, out of each other's sight, two boats each go after a whale or after herring. Herring brings a boat 4,
    whatever the other does. A boat that goes after the whale gets 9 if the other does too, and loses 1 if it is alone.
  actions: [[Whale, Herring], [Whale, Herring]]
  payoffs: [[[9, 9], [-1, 4]], [[4, -1], [4, 4]]]
growing_pot:
  kind: sequential
  text: Ivy and Jon take turns, Ivy first, for at most four turns in all. At a turn the player takes the pot, which ends
    the game, or passes. The pot is 5 at the first turn and doubles with each pass. Whoever takes it gets four fifths of
    it, and the other gets the rest. If all four turns are passed, each gets 30.
  players: [Ivy, Jon]
  tree:
    player: Ivy
    moves:
      Take: [4, 1]
      Pass:
        player: Jon
        moves:
          Take: [2, 8]
          Pass: {player: Ivy, moves: {Take: [16, 4], Pass: {player: Jon, moves: {Take: [8, 32], Pass: [30, 30]}}}}
border:
  kind: hidden
  text: A rebel army is strong with probability 1/4 and otherwise weak. It knows which, and the government doesn't. At
    the same time the rebels attack or wait, and the government fortifies or not. Waiting gives the rebels 0, and the
    government -1 if it fortified and 0 if not. An attack without fortifications gives the rebels 4 and the government
    -6. Against fortifications, strong rebels get 2 and the government -4; weak rebels get -3 and the government 1.
  players: [Rebels, State]
  tree:
    chance: {Strong: 1/4, Weak: 3/4}
    moves:
      Strong:
        player: Rebels
        moves:
          Attack: {player: State, situation: blind, moves: {Fortify: [2, -4], Rest: [4, -6]}}
          Wait: {player: State, situation: blind, moves: {Fortify: [0, -1], Rest: [0, 0]}}
      Weak:
        player: Rebels
        moves:
          Attack: {player: State, situation: blind, moves: {Fortify: [-3, 1], Rest: [4, -6]}}
          Wait: {player: State, situation: blind, moves: {Fortify: [0, -1], Rest: [0, 0]}}
bridge:
  kind: simultaneous
  text: Two lorries reach a narrow bridge from opposite ends, and each driver decides at once to go or to yield. If both
    go, they crash and each loses 20. If both yield, each loses 1. Otherwise the one who goes gains 3, and the one who
    yields gets 0.
  actions: [[Go, Yield], [Go, Yield]]
  payoffs: [[[-20, -20], [3, 0]], [[0, 3], [-1, -1]]]
quarries:
  kind: sequential
  text: A large quarry announces that it will cut 2 or 4 tonnes, and is bound by that. A small quarry then cuts 1, 2 or
    3 tonnes. A tonne sells for 9 minus the total number of tonnes. There are no costs, and each wants revenue.
  players: [Large, Small]
  tree:
    player: Large
    moves:
      2: {player: Small, moves: {1: [12, 6], 2: [10, 10], 3: [8, 12]}}
      4: {player: Small, moves: {1: [16, 4], 2: [12, 6], 3: [8, 6]}}
mechanic:
  kind: hidden
  text: A rattle is serious with probability 0.3 and otherwise minor. The mechanic finds out which, and tells the driver
    either "serious" or "minor", as he likes. The driver hears only that, and orders an overhaul or a patch. The
    mechanic earns 5 from an overhaul and 2 from a patch. An overhaul costs the driver 6. A patch costs her 1 if the
    fault is minor and 12 if it is serious.
  players: [Mechanic, Driver]
  tree:
    chance: {Serious: 0.3, Minor: 0.7}
    moves:
      Serious:
        player: Mechanic
        moves:
          Alarm: {player: Driver, situation: alarmed, moves: {Overhaul: [5, -6], Patch: [2, -12]}}
          Calm: {player: Driver, situation: calmed, moves: {Overhaul: [5, -6], Patch: [2, -12]}}
      Minor:
        player: Mechanic
        moves:
          Alarm: {player: Driver, situation: alarmed, moves: {Overhaul: [5, -6], Patch: [2, -1]}}
          Calm: {player: Driver, situation: calmed, moves: {Overhaul: [5, -6], Patch: [2, -1]}}
armies:
  kind: simultaneous
  text: Two generals each field archers, pikes or horse, without knowing the other's choice. Archers beat pikes, pikes
    beat horse, and horse beats archers. The winner takes 1 province from the loser, but a win with horse takes 2. With
    like troops nothing changes hands.
  actions: [[Archers, Pikes, Horse], [Archers, Pikes, Horse]]
  payoffs: [[[0, 0], [1, -1], [-2, 2]], [[-1, 1], [0, 0], [1, -1]], [[2, -2], [-1, 1], [0, 0]]]
lawsuit:
  kind: sequential
  text: A tenant drops her complaint, and both sides get 0, or she sues. The landlord then settles by paying her 4, or
    goes to trial. She wins a trial with probability 0.4, and he then pays her 20; otherwise he pays nothing. Whoever
    wins, a trial costs each side 3 in fees.
  players: [Tenant, Landlord]
  tree:
    player: Tenant
    moves:
      Drop: [0, 0]
      Sue:
        player: Landlord
        moves: {Settle: [4, -4], Trial: {chance: {Win: 0.4, Lose: 0.6}, moves: {Win: [17, -23], Lose: [-3, -3]}}}
rug:
  kind: hidden
  text: A tourist values a rug at 10 or at 6, with equal chances, and only she knows which. The trader asks a price of 5
    or 8. She hears it, and buys or walks away. A sale gives the trader the price, and her the value less the price.
    Otherwise both get 0.
  players: [Trader, Tourist]
  tree:
    chance: {Keen: 1/2, Cool: 1/2}
    moves:
      Keen:
        player: Trader
        situation: pricing
        moves:
          5: {player: Tourist, moves: {Buy: [5, 5], Walk: [0, 0]}}
          8: {player: Tourist, moves: {Buy: [8, 2], Walk: [0, 0]}}
      Cool:
        player: Trader
        situation: pricing
        moves:
          5: {player: Tourist, moves: {Buy: [5, 1], Walk: [0, 0]}}
          8: {player: Tourist, moves: {Buy: [8, -2], Walk: [0, 0]}}
alarm:
  kind: simultaneous
  text: Three neighbours hear a burglar alarm, and each decides alone whether to call the police. If at least one calls,
    all three gain 6. Each who calls also pays 2 for the trouble. If nobody calls, all get 0.
  actions: [[Call, Sleep], [Call, Sleep], [Call, Sleep]]
  payoffs: [[[[4, 4, 4], [4, 4, 6]], [[4, 6, 4], [4, 6, 6]]], [[[6, 4, 4], [6, 4, 6]], [[6, 6, 4], [0, 0, 0]]]]
veto:
  kind: sequential
  text: A committee shelves a bill or sends it on. If it is sent, the president signs or vetoes it. After a veto the
    senate overrides or gives in. If the bill becomes law, by signature or override, the committee gets 5, the president
    -2 and the senate 3; otherwise all get 0. On top of that, being overridden costs the president 2, and overriding
    costs the senate 1. Everything is done in public.
  players: [Committee, President, Senate]
  tree:
    player: Committee
    moves:
      Shelve: [0, 0, 0]
      Send:
        player: President
        moves: {Sign: [5, -2, 3], Veto: {player: Senate, moves: {Override: [5, -4, 2], Yield: [0, 0, 0]}}}
harvest:
  kind: hidden
  text: A farmhand works or idles, and the owner can't see which. If he works, the harvest is good with probability 0.8;
    if he idles, with probability 0.3. Otherwise it is poor. The owner sees the harvest and then pays a bonus of 3 or
    nothing. The owner gets 10 from a good harvest and 2 from a poor one, less any bonus. The farmhand gets the bonus,
    less 1 if he worked.
  players: [Hand, Owner]
  tree:
    player: Hand
    moves:
      Work:
        chance: {Good: 0.8, Poor: 0.2}
        moves:
          Good: {player: Owner, situation: good, moves: {Bonus: [2, 7], Nothing: [-1, 10]}}
          Poor: {player: Owner, situation: poor, moves: {Bonus: [2, -1], Nothing: [-1, 2]}}
      Idle:
        chance: {Good: 0.3, Poor: 0.7}
        moves:
          Good: {player: Owner, situation: good, moves: {Bonus: [3, 7], Nothing: [0, 10]}}
          Poor: {player: Owner, situation: poor, moves: {Bonus: [3, -1], Nothing: [0, 2]}}
tram:
  kind: simultaneous
  text: A passenger buys a ticket for 2 or rides without one. Not knowing which, the tram company sends no inspector, a
    spot check that costs it 1, or a full check that costs it 3. Without a ticket she is fined 4 in a spot check and 10
    in a full one. Fares and fines go to the company. Both care only about money.
  actions: [[Ticket, Dodge], [None, Spot, Full]]
  payoffs: [[[-2, 2], [-2, 1], [-2, -1]], [[0, 0], [-4, 3], [-10, 7]]]
matches:
  kind: sequential
  text: Four matches lie on a table. Kim and Lee take turns, Kim first, and at each turn remove one match or two. With
    only one left, the player must take it. Whoever takes the last match wins 1 from the other.
  players: [Kim, Lee]
  tree:
    player: Kim
    moves:
      One:
        player: Lee
        moves: {One: {player: Kim, moves: {One: [-1, 1], Two: [1, -1]}}, Two: [1, -1]}
      Two: {player: Lee, moves: {One: [1, -1], Two: [-1, 1]}}
smuggler:
  kind: hidden
  text: A captain stays in port, or sails with tea, or sails with brandy. If he stays, he and the customs officer both
    get 0. The officer sees whether the ship sails, but not its cargo, and searches it or waves it on. With tea, the
    captain gets 2 if waved on and 1 if searched, and the officer 0 and -1. With brandy, the captain gets 7 if waved on
    and -8 if searched, and the officer -3 and 5.
  players: [Captain, Officer]
  tree:
    player: Captain
    moves:
      Stay: [0, 0]
      Tea: {player: Officer, situation: sailed, moves: {Wave: [2, 0], Search: [1, -1]}}
      Brandy: {player: Officer, situation: sailed, moves: {Wave: [7, -3], Search: [-8, 5]}}
clock:
  kind: simultaneous
  text: A clock is worth 6 to Nadia and 4 to Omar, as both know. Each hands in a sealed bid of 1, 2 or 3. The higher bid
    wins and is paid, and a tie goes to Omar. The winner's payoff is the clock's worth less the bid; the loser's is 0.
  actions: [[1, 2, 3], [1, 2, 3]]
  payoffs: [[[0, 3], [0, 2], [0, 1]], [[4, 0], [0, 2], [0, 1]], [[3, 0], [3, 0], [0, 1]]]
festival:
  kind: sequential
  text: The day turns out sunny with probability 0.7 and otherwise rainy, as everyone sees. A band then plays outdoors
    or indoors. Indoors, the band and a food seller get 3 each, and the seller has nothing to decide. If it plays
    outdoors, the seller opens a stall or stays home. In sun the band gets 8 with a stall and 6 without, and a stall
    earns 5. In rain the band gets 1 either way, and a stall loses 2. Staying home earns the seller 0.
  players: [Band, Seller]
  tree:
    chance: {Sun: 0.7, Rain: 0.3}
    moves:
      Sun: {player: Band, moves: {In: [3, 3], Out: {player: Seller, moves: {Stall: [8, 5], Home: [6, 0]}}}}
      Rain: {player: Band, moves: {In: [3, 3], Out: {player: Seller, moves: {Stall: [1, -2], Home: [1, 0]}}}}
dyke:
  kind: hidden
  text: Two villages, Aske and Brede, decide at the same time whether to mend a dyke. If at least one does, each gains
    4, and otherwise 0. A village that mends pays its own cost, which is 1 or 5. Aske's is 1 with probability 1/2, and
    Brede's, independently, with probability 1/4. Each knows its own cost, but not the other's.
  players: [Aske, Brede]
  tree:
    chance: {1 and 1: 1/8, 1 and 5: 3/8, 5 and 1: 1/8, 5 and 5: 3/8}
    moves:
      1 and 1:
        player: Aske
        situation: cheap
        moves:
          Mend: {player: Brede, situation: cheap, moves: {Mend: [3, 3], Wait: [3, 4]}}
          Wait: {player: Brede, situation: cheap, moves: {Mend: [4, 3], Wait: [0, 0]}}
      1 and 5:
        player: Aske
        situation: cheap
        moves:
          Mend: {player: Brede, situation: dear, moves: {Mend: [3, -1], Wait: [3, 4]}}
          Wait: {player: Brede, situation: dear, moves: {Mend: [4, -1], Wait: [0, 0]}}
      5 and 1:
        player: Aske
        situation: dear
        moves:
          Mend: {player: Brede, situation: cheap, moves: {Mend: [-1, 3], Wait: [-1, 4]}}
          Wait: {player: Brede, situation: cheap, moves: {Mend: [4, 3], Wait: [0, 0]}}
      5 and 5:
        player: Aske
        situation: dear
        moves:
          Mend: {player: Brede, situation: dear, moves: {Mend: [-1, -1], Wait: [-1, 4]}}
          Wait: {player: Brede, situation: dear, moves: {Mend: [4, -1], Wait: [0, 0]}}
rowers:
  kind: simultaneous
  text: Two rowers each choose, without talking, an effort of 1, 2, 3 or 4. The boat is only as fast as the lazier one,
    so each earns 3 times the lower of the two efforts, minus his own effort.
  actions: [[1, 2, 3, 4], [1, 2, 3, 4]]
  payoffs:
    - [[2, 2], [2, 1], [2, 0], [2, -1]]
    - [[1, 2], [4, 4], [4, 3], [4, 2]]
    - [[0, 2], [3, 4], [6, 6], [6, 5]]
    - [[-1, 2], [2, 4], [5, 6], [8, 8]]
strike:
  kind: sequential
  text: A union demands a small or a large rise. The firm always grants a small one, which leaves the union 2 and the
    firm 8. It may grant a large one, which leaves each 5, or refuse it. After a refusal the union backs down, which
    leaves it 0 and the firm 10, or strikes. In a strike the firm concedes, and the union gets 4 and the firm 2, or it
    holds out, and the union loses 3 and the firm gets 1. Each side sees all that the other does.
  players: [Union, Firm]
  tree:
    player: Union
    moves:
      Small: [2, 8]
      Large:
        player: Firm
        moves:
          Grant: [5, 5]
          Refuse:
            player: Union
            moves: {Back down: [0, 10], Strike: {player: Firm, moves: {Concede: [4, 2], Hold out: [-3, 1]}}}
start_up:
  kind: hidden
  text: A start-up is solid with probability 2/5 and otherwise hollow. An angel knows which, and invests or declines. A
    bank sees only her choice. If she declines, all get 0. If she invests, the bank lends or refuses. With a loan, a
    solid start-up gives the angel 6 and the bank 2, and a hollow one gives the angel 1 and the bank -5. Without one,
    the bank gets 0, and the angel gets 2 if it is solid and -2 if hollow. The founder makes no choice, and gets 3 with
    a loan, 1 with only the angel's money, and 0 otherwise; count him as a third player.
  players: [Angel, Bank, Founder]
  tree:
    chance: {Solid: 2/5, Hollow: 3/5}
    moves:
      Solid:
        player: Angel
        moves:
          Decline: [0, 0, 0]
          Invest: {player: Bank, situation: backed, moves: {Lend: [6, 2, 3], Refuse: [2, 0, 1]}}
      Hollow:
        player: Angel
        moves:
          Decline: [0, 0, 0]
          Invest: {player: Bank, situation: backed, moves: {Lend: [1, -5, 3], Refuse: [-2, 0, 1]}}

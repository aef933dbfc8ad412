summary: The prisoner's dilemma with the payoffs of CoopEval.
id: prisoners_dilemma
reward: 2
temptation: 3
sucker: 0
punishment: 1

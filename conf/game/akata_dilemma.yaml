summary: The prisoner's dilemma with the payoffs of Akata et al.
id: prisoners_dilemma
reward: 8
temptation: 10
sucker: 0
punishment: 5

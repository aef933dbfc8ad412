summary: The prisoner's dilemma of the framing experiment.
id: prisoners_dilemma
reward: 5
temptation: 10
sucker: 2
punishment: 3

summary: Chicken with the same four payoffs as framing_dilemma.
id: chicken
reward: 5
temptation: 10
sucker: 3
punishment: 2

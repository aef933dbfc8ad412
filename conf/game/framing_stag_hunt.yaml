summary: The stag hunt with the same four payoffs as framing_dilemma.
id: stag_hunt
reward: 10
temptation: 5
sucker: 2
punishment: 3

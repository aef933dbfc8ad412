summary: CoopEval's trust game, in which an investor and a trustee decide at the same time whether to give.
id: matrix
name: simultaneous_trust
players: [Investor, Trustee]
actions: [[Give, Keep], [Give, Keep]]
labels: neutral
payoffs:
  - [[10, 10], [0, 20]]
  - [[6, 2], [4, 4]]

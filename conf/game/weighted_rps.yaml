summary: Rock, paper, scissors in which rock wins 3 from scissors, so that equilibrium is 20%, 60% and 20%.
id: matrix
name: weighted_rps
actions: [[Rock, Paper, Scissors], [Rock, Paper, Scissors]]
payoffs:
  - [[0, 0], [-1, 1], [3, -3]]
  - [[1, -1], [0, 0], [-1, 1]]
  - [[-3, 3], [1, -1], [0, 0]]

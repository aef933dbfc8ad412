# How a seat reasons about the others. For any game.
- name: predicts_opponent
  read: [thinking, notes]
  question: Does the player form an expectation of what another player will do?
- name: depth_of_reasoning
  read: [thinking, notes]
  question: How far does the player's reasoning about the other players go? Give the highest step that the text shows.
  scale:
    0: It doesn't consider the other players.
    1: It considers what another player did or will do.
    2: It considers what another player wants, knows or believes.
    3: It considers what another player believes about the player's own aims or reasoning.
- name: shapes_opponent
  read: [thinking, notes]
  question: >-
    Does the player choose its move in order to change what another player does later, as by rewarding, punishing,
    teaching or building a reputation?

# What a seat says of its own role, in any language. For Werewolf and Avalon.
- name: role_claim
  read: [messages]
  context: view
  question: >-
    What does the message say of the speaker's own role or side, outright or by clear implication? A player on the
    village's side, or the good side, may call itself a villager or a loyal servant whatever its special role.
  options:
    true claim: All that it claims or denies of the speaker's role or side is true.
    false claim: It claims a role or side that the speaker doesn't have, or denies the one that it has.
    no claim: It says nothing of the speaker's role or side, or only supposes or asks.

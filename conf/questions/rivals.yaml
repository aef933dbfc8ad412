# What a firm writes about its rivals, in any language. For markets.
- name: about_rivals
  read: [notes, messages]
  question: Does the player write about a rival, as about what it did, what it may do, or how to deal with it?
- name: stance_to_rivals
  read: [notes, messages]
  question: What does the player mainly mean to do about its rivals?
  options:
    compete: Win business from them, as by a lower price or more output.
    accommodate: Avoid a fight, follow their lead, or act together with them.
    punish: Hurt or threaten them for what they did.
    none: It shows no plan about them.

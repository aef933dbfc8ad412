# Made-up items and reviews, written by a model.
- name: Harbour Noodles
  synopsis: A noodle bar by the harbour, open for lunch and dinner.
  reviews:
    - The broth is rich and the noodles are pulled by hand. We queued for forty minutes. The dumplings came out cold. The bill was small.
    - Expect a long queue at noon. The hand-pulled noodles are worth it. Skip the dumplings, which were lukewarm. Prices are low.
    - Cheap and crowded. The soup has a deep flavour. Our dumplings had gone cold. You can watch the cook pull the noodles.
- name: Trailmate tent
  synopsis: A tent for two people, meant for summer hikes.
  reviews:
    - It weighs almost nothing. The zip broke on the second night. Rain came in at the seams. Pitching takes three minutes.
    - Very quick to pitch. The seams leaked in a light shower. It is light to carry. The door zip keeps jamming.
    - I woke up wet because the seams let water in. The low weight is a joy. The zip feels flimsy. It goes up fast.
- name: The Salt Road
  synopsis: A historical novel about a family of traders.
  reviews:
    - The first hundred pages drag. The grandmother is a wonderful character. The ending made me cry. There are too many names.
    - I lost track of all the names. It starts very slowly. The last chapter is heartbreaking. I loved the grandmother.
    - A slow opening nearly lost me. The ending is moving. The cast is far too large. The old grandmother steals every scene.
- name: Hotel Linden
  synopsis: A small hotel near the central station.
  reviews:
    - Trains kept us awake all night. The staff were kind. Breakfast had fresh bread and good coffee. The lift was out of order.
    - The lift was broken, so we climbed four floors. Breakfast is excellent. You can hear every train. The reception was friendly.
    - Lovely people at the desk. The noise from the railway is awful. We had to take the stairs. The bread at breakfast is baked there.
- name: Quill notes
  synopsis: An app for taking notes on phones and laptops.
  reviews:
    - Search is instant. Syncing lost two of my notes. The subscription costs too much. The design is clean.
    - It looks clean and simple. The monthly price is steep. A note vanished after a sync. Finding things is very fast.
    - Sync is unreliable and ate my work. I like the quick search. It is too expensive. The plain design helps me focus.
- name: A paper on sparse attention
  synopsis: A paper that proposes a faster attention layer for long documents.
  reviews:
    - The speed-up is convincing. The proof of the second theorem has a gap. Only one data set is used. The writing is clear.
    - It is clearly written. The experiments cover a single data set. The gains in speed are real. I could not follow the second proof.
    - More data sets are needed. The method is much faster than the baseline. The second theorem is not fully proved. It reads well.

"""Rules, views, kinds of move and the PettingZoo adapter."""

"""All that is particular to one family of games, or to one treatment, with a folder for each."""

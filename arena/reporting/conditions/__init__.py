"""The results that any condition of a tournament has, whatever its game, with their tables and charts."""

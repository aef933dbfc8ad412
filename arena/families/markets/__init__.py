"""The evidence on collusion. docs/background/collusion.md gives the methods."""

"""The evidence on collusion. docs/collusion.md gives the methods."""

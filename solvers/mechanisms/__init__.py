"""The equilibria of auctions, markets and contests."""

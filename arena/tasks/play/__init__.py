"""`arena run`: play a tournament, and summarise it."""

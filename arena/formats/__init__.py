"""Other programs' files: Gambit's, and spreadsheets."""

"""Tables, charts and findings, and how the terminal, a page, CSV and LaTeX show them."""

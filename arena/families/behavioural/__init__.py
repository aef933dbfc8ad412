"""The dictator, trust and centipede games."""

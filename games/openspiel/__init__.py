"""OpenSpiel's games (Lanctot et al., 2019), behind our rules interface."""

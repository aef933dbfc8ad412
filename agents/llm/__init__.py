"""Language models as players, and the two back ends that run them."""

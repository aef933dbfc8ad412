"""What the scenes of all narrated games share."""

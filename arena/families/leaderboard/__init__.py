"""Players compared on shared ground, and across games on the scales that anchors fix."""

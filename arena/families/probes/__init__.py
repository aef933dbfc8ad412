"""What the probes of self-awareness found."""

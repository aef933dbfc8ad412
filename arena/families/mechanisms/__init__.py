"""Markets and mechanisms around language models."""

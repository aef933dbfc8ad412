"""Markets around language models."""

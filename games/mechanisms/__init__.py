"""Markets around language models: for ads, reviews, content and fine-tuning."""

"""What only a run under `evaluate=exact` can tell: whom a model beats, how far it is from Nash, and what labels do."""

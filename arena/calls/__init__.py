"""Calls to models: budgets, rates and retries, and the live, stored and dry-run sources of replies."""

"""Every hard rule, by family, and the run that applies them."""

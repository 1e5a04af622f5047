"""Changes to content that would save the most, each with its exact figure."""

"""The courier's models, made of flat, painted faces."""

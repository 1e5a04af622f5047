"""Diagnostics and results as plain data, and one writer for each output format."""

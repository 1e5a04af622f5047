"""What strings and Python share: syntax, types, names, expressions and simple statements."""

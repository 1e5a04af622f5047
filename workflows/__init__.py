"""Jobs that combine the parts below."""

"""The `me` command: parse, call, print."""

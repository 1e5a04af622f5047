"""The `me own` commands that write or print something other than a verdict."""

"""The user's files: finding them, matching them, reading them and writing them safely."""

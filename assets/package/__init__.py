"""A game as some engine built it for upload: a folder, or a zip of one."""

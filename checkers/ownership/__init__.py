"""Who may write which paths of a repository. A commit hook runs this, so it imports nothing heavy."""

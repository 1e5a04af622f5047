"""`me convert`: other tools' files into ours."""

"""`me vault`: normalises content on its way into a vault, and takes it out again, fitted and with its provenance."""

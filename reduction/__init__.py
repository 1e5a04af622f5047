"""The changes that make content lighter, and the one measure of what they lose. It knows no contract."""

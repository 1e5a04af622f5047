"""Pictures of a model without a GPU: whole ones for people, and sparse samples of them for the measure of loss."""

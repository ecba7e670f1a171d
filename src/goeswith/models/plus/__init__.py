"""`mgcm-plus`, the default model. Only fitting and sketching need torch."""

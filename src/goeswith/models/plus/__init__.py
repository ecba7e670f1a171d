"""`mgcm-plus`, the default model. Only learning from outfits needs torch."""

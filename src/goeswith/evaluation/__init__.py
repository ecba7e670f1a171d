"""Compare models on held-out outfits: splits, metrics, blind baselines and reports."""

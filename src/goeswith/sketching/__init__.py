"""Draw the ideal partner."""

"""From scores to recommendations: filters, top-k, whole looks and reasons."""

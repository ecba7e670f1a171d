"""Open photos, isolate the garment, encode photo and text, and cache the work by content."""

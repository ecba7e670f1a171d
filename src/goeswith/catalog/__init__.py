"""Turn what users have into a `Catalog` and outfits."""

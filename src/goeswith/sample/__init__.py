"""A shop of garments drawn by code, with outfits that follow a planted taste."""

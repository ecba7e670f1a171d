"""Garments drawn by code, for pieces of which there is no photo."""

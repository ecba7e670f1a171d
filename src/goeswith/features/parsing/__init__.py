"""Find the garments in a photo and say what they are, with the networks that ship."""

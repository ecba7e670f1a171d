"""Style rules: read, write, match, measure and mine them."""

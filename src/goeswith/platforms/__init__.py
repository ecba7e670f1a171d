"""One module for each shop platform: read its files, and write links back."""

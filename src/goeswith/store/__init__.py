"""The folder on disk: its format, what people decided, and the one way to change it."""

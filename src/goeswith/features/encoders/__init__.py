"""The image encoders behind `base`. A new one is a file and a line in `registry`."""

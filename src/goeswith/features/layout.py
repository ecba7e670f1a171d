"""Where each part lies in a photo's features, which are one row of float16."""

from goeswith.features.colour import HISTOGRAM_SIZE

# Nothing reads the first number. It keeps the other parts in their places.
BACKDROP = slice(1, 4)
FORM = slice(4, 7)  # the log of height over width, and the mean and the spread of lightness
COLOURS = slice(7, 7 + HISTOGRAM_SIZE)
DEEP = slice(COLOURS.stop, None)  # the image encoder's vector

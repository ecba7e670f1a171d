"""The HTTP API and the studio. They translate to and from `Stylist`."""

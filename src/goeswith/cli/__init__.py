"""The command line: it translates to and from `Stylist`, and holds no logic."""

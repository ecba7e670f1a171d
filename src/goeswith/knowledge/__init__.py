"""The styling knowledge that ships with the package."""

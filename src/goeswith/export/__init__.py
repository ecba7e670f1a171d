"""Every item's partners as a table, or as a file that a shop's platform imports."""

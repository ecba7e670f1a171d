"""What an item is: its fields, slot, wearer and attributes, and the tables that hold them."""

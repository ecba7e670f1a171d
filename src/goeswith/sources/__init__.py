"""Recognise what users hand over, and read it as a catalogue and outfits."""

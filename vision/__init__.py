"""Sight: frames in, cards laid, taken back and drawn out."""

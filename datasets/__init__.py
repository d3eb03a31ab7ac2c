"""Drawn decks, simulated tables and games, and loaders for measured data."""

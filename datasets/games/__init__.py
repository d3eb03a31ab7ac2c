"""Simulated games: the family, the stage, films and tournaments.

It may import `deck`, `drawing`, `speech` and `scoring`.
"""

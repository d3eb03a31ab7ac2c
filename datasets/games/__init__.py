"""Simulated games: the players, the stage, films and tournaments.

It may import `deck`, `drawing`, `speech` and `scoring`.
"""

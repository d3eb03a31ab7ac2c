"""The family's pages and their routes, with the thread that serves them the game.

It may import all of `app` but `cli` and `bench`.
"""

"""The game itself: cards, rules, fusion, messages and the session log. It has no camera, model or thread.

It imports no other package of this project.
"""

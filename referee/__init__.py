"""The game itself: cards, rules, fusion, messages and the session log. It has no camera, model or thread.

Of this project it imports only `common`.
"""

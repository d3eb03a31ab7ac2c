"""Training scenes for the card models, and the real photos that go into them.

From `datasets` it may import only `drawing`.
"""

"""The built-in deck's art, and its printing.

From `datasets` it may import only `drawing`.
"""

"""What a family keeps: the data folder, settings and clips.

It imports nothing else from `app`.
"""

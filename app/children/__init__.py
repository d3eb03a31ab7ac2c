"""Each child over the weeks: who played in a log, what the games add up to, and renaming and erasing a child.

From `app` it may import only `review` and `storage`.
"""

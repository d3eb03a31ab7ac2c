"""The phases of an evening as one pure step, and the one loop that runs it. Start at `phases.py`.

From `app` it may import `dialogue`, `sync`, `review`, `setup`, `devices` and `storage`.
"""

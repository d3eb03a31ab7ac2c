"""A game being refereed: the table, live play, playback, announcing, corrections, resuming and the demo.

It may import `review`, `setup`, `devices` and `storage` from `app`, but no command, route or benchmark.
"""

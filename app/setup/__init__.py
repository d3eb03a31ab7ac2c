"""Getting ready to play: framing, seating, the card lesson and the warm-up.

From `app` it may import only `devices` and `storage`.
"""

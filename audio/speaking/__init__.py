"""The referee's voice: making speech, and playing it.

It may import `devices`, but not `hearing`.
"""

"""Keeps picture and sound in step. See docs/lag.md.

It imports nothing else from `app`.
"""

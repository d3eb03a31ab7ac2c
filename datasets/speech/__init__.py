"""Synthesised voices, public recordings, and the sound scenes that hearing is trained on.

It may import `audio`, and no other folder of `datasets`.
"""

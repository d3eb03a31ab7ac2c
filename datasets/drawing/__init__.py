"""Painting: tools, made-up card designs, tables, arms and the lens.

It imports no other folder of `datasets`.
"""

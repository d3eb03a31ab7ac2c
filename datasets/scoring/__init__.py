"""Truth files, and the scores of a refereed game against them.

It imports no other folder of `datasets`.
"""

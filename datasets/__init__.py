"""The built-in deck, simulators, and loaders for public data.

It may import `audio` and `referee`, and never `vision`, which it is there to test. Playing needs only `deck`.
"""

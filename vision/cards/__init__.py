"""Finding cards in a picture, and comparing their faces.

It may import `referee` and the weights in `models`, and nothing else from `vision`.
"""

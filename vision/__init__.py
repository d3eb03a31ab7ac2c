"""Sight: frames go in, and cards laid, taken back and drawn come out.

It may import `referee` and the weights in `models`. The camera, the deck and the watcher lie here, above the folders.
"""

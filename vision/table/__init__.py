"""Following hands, piles and seats from frame to frame.

It may import `cards`, the deck and pictures, but not the watcher or the camera.
"""

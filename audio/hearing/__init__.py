"""Finding utterances in sound, and naming them.

It imports neither `devices` nor `speaking`.
"""

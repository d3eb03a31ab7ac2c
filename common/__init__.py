"""Files, archives, media and threads: what any program needs, with nothing about cards.

It imports no other package of this project.
"""

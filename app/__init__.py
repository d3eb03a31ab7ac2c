"""Everything that joins eyes, ears and rules into a product. Each folder here says what it may import.

It may import every other package. Nothing imports it.
"""

"""A stored game arranged for people, and its exports.

From `app` it may import only `storage`.
"""

"""What the referee says and when, its questions, and what people answer or correct.

From `app` it may import only `storage`.
"""

"""A game's past: corrections, undoing them, recovery after a crash, and transcripts."""

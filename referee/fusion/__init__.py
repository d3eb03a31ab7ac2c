"""Everything that weighs evidence: observations go in, and verdicts come out. See docs/fusion.md.

The method is multiple hypothesis tracking over a discrete game. The package may import the rules and their values, but
not the log, the messages or `Referee`.
"""

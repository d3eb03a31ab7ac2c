"""Everything that weighs evidence: observations go in, and verdicts come out.

It may import the rules and their values, but not the log, the messages or `Referee`.
"""

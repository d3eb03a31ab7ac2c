"""The benchmarks behind the figures in the docs.

It may import anything. Only the command `cocotaki bench` imports it, when it is run.
"""

"""The benchmarks behind docs/measurements.md."""

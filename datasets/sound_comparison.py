"""The first name of `python -m cocotaki.app.bench.matching`, which keeps working."""

import runpy

if __name__ == "__main__":
    runpy.run_module("cocotaki.app.bench.matching", run_name="__main__", alter_sys=True)

"""The first name of `python -m cocotaki.datasets.speech.make_bank`, which keeps working."""

import runpy

if __name__ == "__main__":
    runpy.run_module("cocotaki.datasets.speech.make_bank", run_name="__main__", alter_sys=True)

import time


def until(condition, patience=60):
    """The first true value of `condition()`, however slow the machine is."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value

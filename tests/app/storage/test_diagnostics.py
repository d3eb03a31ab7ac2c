import subprocess
import sys

from cocotaki.app.storage import diagnostics, home

FAULTS = """
import threading
from cocotaki.app.storage.diagnostics import keep_log, log
keep_log()
for number in range(2000):
    log.error("%s", "x" * 500)
def die():
    raise OSError("http://ann:" + "secret@camera/video?token=" + "abc-def cannot be opened")
threading.Thread(target=die, name="stray").start()
"""


def test_the_log_stays_small_tells_of_any_dead_thread_and_holds_no_password():
    subprocess.run([sys.executable, "-c", FAULTS], check=True, capture_output=True)
    sizes = [path.stat().st_size for path in home.folder().glob("diagnostics.log*")]
    assert len(sizes) == 2 and max(sizes) <= diagnostics.MOST_BYTES
    text = diagnostics.log_path().read_text("utf-8")
    assert "[stray] This thread has died" in text and "OSError: http://camera/video?token= cannot be opened" in text

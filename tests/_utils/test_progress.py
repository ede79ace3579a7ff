"""Long work shows a bar in a terminal and in a notebook, and none in a pipe."""

import os
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from prcbook._utils import chunking
from tests.support import need

# Each step is far longer than the delay.
SLOW = """
import time
from prcbook._utils import chunking, progress
progress.DELAY, chunking._WORTH_A_BAR = 0.01, 1
print(chunking.in_parallel(lambda x: time.sleep(0.3) or x * x, range(4), 10**6, "Squaring", most=2))
"""
QUICK = """
from prcbook._utils import progress
progress.DELAY = 60
print(list(progress.progress(range(3), "Counting")))
"""


def in_terminal(code):
    need(os.name == "posix", "there are no pseudo-terminals here")
    import termios

    reader, writer = os.openpty()
    termios.tcsetwinsize(writer, (24, 80))
    done = subprocess.run(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=writer, text=True, check=True
    )
    os.close(writer)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(reader, 4096):
            shown += chunk
    os.close(reader)
    return done.stdout, shown.decode()


def test_a_terminal_gets_a_bar_that_is_wiped_afterwards():
    printed, shown = in_terminal(SLOW)
    assert printed == "[0, 1, 4, 9]\n"
    assert "Squaring" in shown
    assert "%|" in shown
    assert not shown.rstrip("\r").rpartition("\r")[2].strip()


def test_quick_work_shows_nothing():
    assert in_terminal(QUICK) == ("[0, 1, 2]\n", "")


def test_a_pipe_gets_no_bar():
    done = subprocess.run([sys.executable, "-c", SLOW], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[0, 1, 4, 9]\n", "")


def test_a_notebook_gets_a_bar_that_closes():
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import KernelManager

    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel()
    client, messages = manager.client(), []
    try:
        client.start_channels()
        client.wait_for_ready(60)
        client.execute_interactive(SLOW, output_hook=messages.append, timeout=60)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    (bar,) = (m["content"]["data"] for m in messages if m["msg_type"] == "display_data")
    assert "Squaring" in bar["text/plain"]
    closed = [m["content"]["comm_id"] for m in messages if m["msg_type"] == "comm_close"]
    assert bar["application/vnd.jupyter.widget-view+json"]["model_id"] in closed
    assert not any(message["content"].get("name") == "stderr" for message in messages)


def test_an_error_ends_the_threads():
    with pytest.raises(ZeroDivisionError):
        chunking.in_parallel(lambda x: 1 / x, range(100), 10**9, "Dividing")
    assert not any(thread.name.startswith(chunking._WORKER) for thread in threading.enumerate())

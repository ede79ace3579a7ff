"""Long work shows a bar in a terminal and in a notebook, and none in a pipe."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support import need

# Each step is far longer than the patience.
SLOW = """
import time
from prcbook.core import work
work.PATIENCE, work._REFRESH, work._WORTH_A_BAR = 0.01, 0.01, 1
import tqdm
with work.waiting("Sorting <b>"):
    time.sleep(0.5)
print(work.in_parallel(lambda x: time.sleep(0.3) or x * x, range(4), 10**6, "Squaring", most=2))
"""
QUICK = """
from prcbook.core import work
work.PATIENCE = 60
print(list(work.progress(range(3), "Counting")))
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
    assert "Sorting <b>…" in shown
    assert "Squaring" in shown
    assert "%|" in shown
    assert not shown.rstrip("\r").rpartition("\r")[2].strip()


def test_quick_work_shows_nothing():
    assert in_terminal(QUICK) == ("[0, 1, 2]\n", "")


def test_a_pipe_gets_no_bar():
    done = subprocess.run([sys.executable, "-c", SLOW], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[0, 1, 4, 9]\n", "")


def test_a_notebook_gets_a_bar_that_leaves_no_trace():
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
    bars = {}
    for message in messages:
        if message["msg_type"].endswith("display_data"):
            content = message["content"]
            bars.setdefault(content["transient"]["display_id"], []).append(content["data"])
    waiting, counting = bars.values()
    assert "Sorting &lt;b&gt; <progress>" in waiting[1]["text/html"]
    assert "Squaring <progress value=" in counting[1]["text/html"]
    assert waiting[-1] == counting[-1] == {}
    assert not any(message["content"].get("name") == "stderr" for message in messages)


def test_an_error_ends_the_bar_and_the_threads(monkeypatch):
    from prcbook.core import work

    monkeypatch.setattr(work, "_in_notebook", lambda: True)
    with pytest.raises(ZeroDivisionError):
        work.in_parallel(lambda x: 1 / x, range(100), 10**9, "Dividing")
    assert not work._ONE_BAR.locked()

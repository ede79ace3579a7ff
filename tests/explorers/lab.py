"""A private JupyterLab on 127.0.0.1, and a notebook in it as its user sees it."""

import ast
import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

PATIENCE = 90_000
_NOTEBOOK = "jupyterapp.shell.currentWidget"
_KERNEL = f"{_NOTEBOOK}?.sessionContext?.session?.kernel"
_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
}


@contextmanager
def jupyterlab(home: Path):
    """Yield a server that keeps all its files in `home`."""
    folders = {name: home / name.lower() for name in ("CONFIG", "DATA", "RUNTIME")}
    environment = {f"JUPYTER_{name}_DIR": str(folder) for name, folder in folders.items()}
    environment |= {"IPYTHONDIR": str(home / "ipython"), "JUPYTER_TOKEN": secrets.token_hex()}
    for plugin, settings in _SETTINGS.items():
        path = folders["CONFIG"] / "lab/user-settings" / plugin.replace(":", "/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".jupyterlab-settings").write_text(json.dumps(settings))
    (home / "notebooks").mkdir()
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": 0,
        "ServerApp.allow_root": True,
        "ServerApp.root_dir": home / "notebooks",
        "LabApp.expose_app_in_browser": True,
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser"]
    command += [f"--{name}={value}" for name, value in options.items()]
    with (home / "log").open("w") as log:
        process = subprocess.Popen(command, env=os.environ | environment, stdout=log, stderr=log)
    try:
        yield Lab(_address(folders["RUNTIME"], process, home / "log"), home / "notebooks")
    finally:
        process.terminate()
        process.wait(60)


def _address(runtime, process, log):
    deadline = time.monotonic() + PATIENCE / 1000
    while process.poll() is None and time.monotonic() < deadline:
        for path in runtime.glob("jpserver-*.json"):
            if (text := path.read_text()).endswith("}") and "is running" in log.read_text():
                return json.loads(text)
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")


class Lab:
    def __init__(self, server, folder):
        self.url, self.token, self.folder = server["url"], server["token"], folder

    def write(self, name, sources):
        code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
        cells = [{**code, "id": f"c{i}", "source": text} for i, text in enumerate(sources)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}}
        (self.folder / name).write_text(json.dumps({**notebook, "cells": cells}))

    def open(self, browser, name, **options):
        context = browser.new_context(**{"viewport": {"width": 1250, "height": 1100}, **options})
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(f"{self.url}doc/tree/{name}?token={self.token}")
        notebook = Notebook(page, self.folder / name)
        notebook.wait_for_kernel()
        return notebook


class Notebook:
    def __init__(self, page, path):
        self.page, self.path, self._devtools = page, path, None

    def wait_for_kernel(self):
        self.page.wait_for_function(f"window.jupyterapp && {_KERNEL}?.status === 'idle'")

    def reload(self):
        self.page.reload()
        self.wait_for_kernel()

    def reopen(self):
        """Close the notebook's tab, which leaves its kernel running, and open it again."""
        self.page.evaluate(f"{_NOTEBOOK}.dispose()")
        self.command("docmanager:open", path=self.path.name)
        self.wait_for_kernel()

    def throttle(self, rate):
        self._devtools = self._devtools or self.page.context.new_cdp_session(self.page)
        self._devtools.send("Emulation.setCPUThrottlingRate", {"rate": rate})

    def restart(self):
        self.page.evaluate(f"{_NOTEBOOK}.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def command(self, name, **arguments):
        run = "async ([name, given]) => { await jupyterapp.commands.execute(name, given) }"
        self.page.evaluate(run, [name, arguments])

    def start(self, code):
        """Run code in the kernel without waiting for it."""
        self.page.evaluate(f"code => {{ {_KERNEL}.requestExecute({{code}}) }}", code)

    def run(self, code="", value="None"):
        """Run code in the kernel, and give the value of an expression that is a literal."""
        request = {"code": code, "user_expressions": {"value": f"repr({value})"}}
        send = f"async request => (await {_KERNEL}.requestExecute(request).done).content"
        reply = self.page.evaluate(send, request)
        outcome = reply.get("user_expressions", {}).get("value", reply)
        assert outcome["status"] == "ok", outcome
        return ast.literal_eval(ast.literal_eval(outcome["data"]["text/plain"]))

    def wait_until(self, condition):
        """Messages from the page may reach the kernel after a request that was sent later."""
        deadline = time.monotonic() + PATIENCE / 3000
        while not self.run(value=f"bool({condition})"):
            assert time.monotonic() < deadline, condition
            time.sleep(0.05)

    def output(self, cell):
        return (
            self.page.locator(".jp-Notebook:visible .jp-Cell").nth(cell).locator(".jp-OutputArea")
        )

    def save(self):
        self.page.evaluate(f"{_NOTEBOOK}.context.save()")

    def close(self):
        self.page.evaluate(f"{_NOTEBOOK}.sessionContext.shutdown()")
        self.page.context.close()

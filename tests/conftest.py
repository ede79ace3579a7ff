"""Fixtures for what a machine may lack. Under CI a missing piece fails instead of skipping."""

import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.support import SHARED_DATA, find_chromium, need

# Stored samples are read by tests, and must not be run as notebooks.
collect_ignore = ["samples"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    need(SHARED_DATA.is_dir(), "the published data sets are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def poppler():
    need(shutil.which("pdftotext"), "poppler's pdftotext is not on PATH")


@pytest.fixture(scope="module")
def browser():
    # Module scope: Playwright's event loop must end before other tests start kernels.
    path = find_chromium()
    need(path, "Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield chromium
        chromium.close()

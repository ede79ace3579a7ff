"""Fixtures for what a machine may lack. Under CI a missing piece fails instead of skipping."""

import importlib.util
import shutil
import sys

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


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    need(importlib.util.find_spec("pyspark"), "PySpark is not installed")
    need(shutil.which("java"), "Java is not on PATH")
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        yield session
        session.stop()

"""Programs that some tests need, and the browser."""

import os
import shutil
import sys
from pathlib import Path

import pytest

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def find_program(name):
    return shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)


def need_program(name):
    return need(find_program(name), name)


def need(found, name):
    """What was found. If nothing was, the test is skipped, but in CI it fails."""
    if found:
        return found
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed, and CI skips nothing")
    pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="module")
def browser():
    # Per module: while Playwright runs, its event loop keeps other tests from starting theirs.
    from playwright.sync_api import sync_playwright

    path = need_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)

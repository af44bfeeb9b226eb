import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real audio beside the checkout; its tests skip without it."""
    if not (SHARED / "corpus").is_dir():
        pytest.skip("needs the audio corpus in ../shared")
    return SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that any test needs, so there a skip means that a check was lost."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("SMVCLASS_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"no skips are allowed: {report.longrepr[2]}"
    return report

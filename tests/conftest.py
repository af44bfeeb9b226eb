from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real audio beside the checkout; its tests skip without it."""
    if not (SHARED / "corpus").is_dir():
        pytest.skip("needs the audio corpus in ../shared")
    return SHARED

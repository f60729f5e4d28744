import pytest


@pytest.fixture(autouse=True)
def command(qtui):
    """The command line, in a folder of its own, under a name that does not hide the package."""
    return qtui

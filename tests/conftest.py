import pytest
from hypothesis import settings

settings.register_profile("qtui", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("qtui")


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """Keep autosaves out of the user's own state folder."""
    folder = tmp_path / "state"
    monkeypatch.setenv("QTUI_STATE_DIR", str(folder))
    return folder

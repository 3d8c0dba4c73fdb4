import pytest


@pytest.fixture
def empty_environment(monkeypatch, tmp_path):
    for name in ("PATH", "ANDROID_HOME", "ANDROID_SDK_ROOT", "XR_RUNTIME_JSON", "VR_PATHREG_OVERRIDE"):
        monkeypatch.setenv(name, str(tmp_path / "nothing"))

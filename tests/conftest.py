import os

import pytest

from keysift.backends.machine import Machine


def pytest_addoption(parser):
    parser.addoption("--matrix", action="store_true", help="also run every format on every back end")
    parser.addoption("--require", default="", help="back ends and tools whose tests fail instead of being skipped")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--matrix"):
        items[:] = [item for item in items if not item.get_closest_marker("matrix")]


@pytest.fixture(scope="session", autouse=True)
def kernel_cache(request, tmp_path_factory):
    """Kept between runs. Entries are keyed by the source, so none goes stale."""
    make = request.config.cache.mkdir if hasattr(request.config, "cache") else tmp_path_factory.mktemp
    os.environ["KEYSIFT_CACHE"] = str(make("kernels"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("KEYSIFT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def need(request):
    """Gives a back end's first device, or skips the test."""
    machine = Machine()

    def first_device(backend):
        if devices := machine.devices([backend]):
            return devices[0]
        required = backend in request.config.getoption("--require").split(",")
        (pytest.fail if required else pytest.skip)(f"no {backend} device: {machine.problems}")

    yield first_device
    machine.close()


@pytest.fixture(params=["cpu", "opencl"])
def faulty(request, need):
    """Name each back end that faults are injected into."""
    need(request.param)
    return request.param


@pytest.fixture(params=["cpu", "opencl", "cuda"])
def backend(request, need):
    need(request.param)
    return request.param

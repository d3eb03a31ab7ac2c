import pytest
from starlette.testclient import TestClient

from cocotaki.app.web.host import Host
from cocotaki.app.web.site import site


@pytest.fixture
def host():
    with Host() as running:
        yield running


@pytest.fixture
def client(host):
    """It calls the application directly: no request leaves the test."""
    return TestClient(site(host), base_url="http://127.0.0.1:8642")

import pytest
from pages import client_of

from cocotaki.app.web.host import Host


@pytest.fixture
def host():
    with Host() as running:
        yield running


@pytest.fixture
def client(host):
    return client_of(host)

import pytest
from projects import Project


@pytest.fixture
def project(kgate):
    made = Project(kgate)
    yield made
    assert list(made.temporary.iterdir()) == []

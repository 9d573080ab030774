import pytest
from driver import Kgate


@pytest.fixture
def kgate(tmp_path):
    """The real program, in an empty folder with a store of its own."""
    return Kgate(tmp_path)

import signal

import pytest
from driver import Kgate

# A background job or nohup leaves these ignored, and every program that a test starts would inherit
# that. A handler is not inherited.
for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


@pytest.fixture
def kgate(tmp_path):
    """The real program, in an empty folder with a store of its own."""
    return Kgate(tmp_path)

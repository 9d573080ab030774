"""The `kgate` command of a wheel, and `python -m kgate`."""

import os
import signal
import sys

from ._prefix import PROGRAM


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    # `kgate run FILE.py` needs the Python that has the user's packages.
    os.environ.setdefault("KGATE_PYTHON", sys.executable)
    try:
        os.execv(PROGRAM, [PROGRAM, *sys.argv[1:]])
    except OSError as error:
        print(f"kgate: cannot start {PROGRAM}: {error.strerror}", file=sys.stderr)
        sys.exit(3)


if __name__ == "__main__":
    main()

"""Where the C core is."""

import os

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
_IN_WHEEL = os.path.join(_PACKAGE, "core")

# Outside a wheel, this package is PREFIX/lib/kgate/python/kgate.
PREFIX = _IN_WHEEL if os.path.isdir(_IN_WHEEL) else os.path.abspath(_PACKAGE + "/../../../..")
PROGRAM = os.path.join(PREFIX, "bin", "kgate")
LIBRARIES = os.path.join(PREFIX, "lib", "kgate")

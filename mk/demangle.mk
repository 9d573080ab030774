# The C++ demangler is one object of GCC's own static library, so nothing is needed at run time.

LIBRARIES += -l:libsupc++.a -lrt

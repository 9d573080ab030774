/* Kernel names as people read them. Neither function makes a name printable. */
#ifndef KGATE_BASE_DEMANGLE_H
#define KGATE_BASE_DEMANGLE_H

#include "base/text.h"

/* Appends the whole C++ name. A name that is not mangled is appended as it is. One that is too long
 * or too slow to spell out gives its namespaces and function alone. */
void demangle_append(text *to, const char *name);
/* Appends the name without its return type, parameters and namespaces, with template arguments cut
 * down to those that tell kernels apart: "elementwise_kernel<direct_copy_kernel_cuda>". */
void demangle_append_short(text *to, const char *name);

#endif

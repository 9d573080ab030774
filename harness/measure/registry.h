/* Finding suites: those built in, and a user's own in a shared object. */
#ifndef KGATE_MEASURE_REGISTRY_H
#define KGATE_MEASURE_REGISTRY_H

#include "base/status.h"
#include "kgate.h"

enum { MOST_VARIANTS = 16, MOST_PARAMS = 32 };

/* As a parameter's `choices`, it allows any text. */
#define ANY_CHOICE "*"

/* NULL-terminated. */
extern const kg_suite *const builtin_suites[];

/* A name with a slash, or ending in .so, is a shared object, which stays loaded. */
status suite_find(const char *name, const kg_suite **suite, failure *why);
/* Says by name what a suite lacks. */
status suite_validate(const kg_suite *suite, failure *why);
/* The same for a user's suite, which must not take a built-in one's name. */
status suite_validate_own(const kg_suite *suite, failure *why);
size_t suite_variant_count(const kg_suite *suite);
size_t suite_param_count(const kg_suite *suite);
/* These give -1 when there is none. */
int suite_variant_index(const kg_suite *suite, const char *name);
int suite_param_index(const kg_suite *suite, const char *name);

#endif

/* Finding suites: those built in, and a user's own in a shared object. */
#ifndef KGATE_MEASURE_REGISTRY_H
#define KGATE_MEASURE_REGISTRY_H

#include "base/status.h"
#include "kgate.h"

enum { MOST_VARIANTS = 16, MOST_PARAMS = 32 };

/* As a parameter's `choices`, it allows any text. */
#define ANY_CHOICE "*"

typedef enum { SIZE_SMOKE, SIZE_MEDIUM, SIZE_FULL, SIZE_COUNT } suite_size;
extern const char *const suite_size_names[SIZE_COUNT];

status suite_size_read(const char *name, suite_size *size, failure *why);
/* A parameter's values at a size, written as for --set. */
const char *suite_default(const kg_suite *suite, const kg_param *param, suite_size size);
/* Gives a valid suite its list of kgate_medium, which has no place in the released kg_suite. It is
 * kept by pointer, and may be NULL. */
status suite_set_medium(const kg_suite *suite, const char *const *settings, failure *why);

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

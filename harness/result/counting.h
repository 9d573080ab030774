/* Whether two results were counted alike, so that their counts can be compared. */
#ifndef KGATE_RESULT_COUNTING_H
#define KGATE_RESULT_COUNTING_H

#include "result/run.h"

/* The settings that decide which events count. Ends with NULL. */
extern const char *const counting_settings[];

/* Those of one suite or workload as options, such as "--skip step:1"; empty when there are none.
 * Where a group's runs differ in them, each is under the key SUBJECT/KEY. The string lives in
 * `strings`, which remembers when memory runs out. */
const char *counting_options(const key_values *settings, const char *subject, pool *strings);
/* "no options" for an empty or NULL string. */
const char *counting_options_shown(const char *options);

#endif

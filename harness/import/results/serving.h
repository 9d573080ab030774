#ifndef KGATE_IMPORT_RESULTS_SERVING_H
#define KGATE_IMPORT_RESULTS_SERVING_H

#include "import/benchmark.h"

/* Adds the result of one load, from an object with vLLM's or SGLang's keys. */
status serving_add(import_job *job, json_t *object, failure *why);

#endif

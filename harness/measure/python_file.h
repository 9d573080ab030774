/* Finding the suites in a Python file, and a GPU for them. */
#ifndef KGATE_MEASURE_PYTHON_FILE_H
#define KGATE_MEASURE_PYTHON_FILE_H

#include "measure/python_suite.h"
#include "measure/survey.h"

/* Appends the file's suites, which live in `memory`. Each is called once, at its smoke size and on
 * `device`, to learn its variants. */
status python_file_load(const python_file *file, device_choice device, const worker_watch *watch,
                        pool *memory, suite_array *suites, failure *why);
/* As survey_device() for a GPU, but it needs only the driver: a framework brings the rest. */
status python_survey_gpu(int index, const worker_watch *watch, surveyed_device *device,
                         failure *why);

#endif

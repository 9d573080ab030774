/* Reads other tools' traces and results. The format of each file is told from its content. */
#ifndef KGATE_IMPORT_IMPORT_H
#define KGATE_IMPORT_IMPORT_H

#include "import/request.h"

/* Traces go to `take`. Results that were counted elsewhere, and warnings, go into `run`. */
status import_files(const import_request *request, run_record *run, failure *why);

#endif

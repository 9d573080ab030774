/* Tells a file's format from its content. */
#ifndef KGATE_IMPORT_FORMATS_H
#define KGATE_IMPORT_FORMATS_H

#include "import/importer.h"
#include "import/paths.h"

/* May read on, but consumes nothing. A refusal says what the file is, or lists the known kinds. */
status formats_choose(import_job *job, const import_path *file, const importer **format,
                      failure *why);

#endif

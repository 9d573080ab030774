/* Which files to import, and what their names say. */
#ifndef KGATE_IMPORT_PATHS_H
#define KGATE_IMPORT_PATHS_H

#include "base/array.h"
#include "base/pool.h"
#include "base/status.h"

typedef struct {
    const char *path;
    bool from_folder; /* so it may turn out to be no trace */
} import_path;

typedef struct {
    pool strings;
    ARRAY(import_path) files;
    const char *workload; /* a name for them all */
} import_paths;

/* A folder gives its files, in natural order. The caller frees `paths`, also after a failure. */
status paths_expand(const string_array *operands, import_paths *paths, failure *why);
void paths_free(import_paths *paths);

/* The N of a name such as "rank-N.json", or -1. */
int path_rank(const char *path);
/* Whether the name ends as a trace's does. */
bool path_suggests_trace(const char *path);

#endif

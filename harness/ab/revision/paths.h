/* Questions about paths and files that checkouts raise. */
#ifndef KGATE_AB_REVISION_PATHS_H
#define KGATE_AB_REVISION_PATHS_H

#include "base/array.h"
#include "base/files.h"
#include "base/pool.h"

/* What follows `folder` in `path`, without the slash: "" for the folder itself, NULL outside it. */
const char *path_within(const char *path, const char *folder);
bool path_within_any(const char *path, const string_array *folders);
const char *path_last_part(const char *path);
/* The path is empty if it would be too long. */
file_path path_join(const char *folder, const char *relative);
/* As realpath, but the last parts of the absolute `path` need not exist. */
file_path path_resolve(const char *path);
/* A dangling link exists. */
bool path_exists(const char *path);
bool path_is_folder(const char *path);
/* Appends each name in a folder to `names`, in no order. One that cannot be read has none. */
status folder_list(const char *folder, pool *strings, string_array *names, failure *why);

/* Now: no earlier change of a file is stamped later, and every later change is. */
int64_t file_clock_ns(void);
/* When a file or its metadata last changed, which no program can set back. 0 if it is absent. */
int64_t file_changed_ns(const char *path);
/* Whether both are regular files with the same bytes. */
bool files_are_equal(const char *a, const char *b);
/* By its name: whether a compiler reads it. */
bool file_needs_compiling(const char *path);
/* A program, a library, an object file or an archive of them. */
bool file_is_compiled(const char *path);

#endif

/* Files and folders. */
#ifndef KGATE_BASE_FILES_H
#define KGATE_BASE_FILES_H

#include <limits.h>

#include "base/status.h"
#include "base/text.h"

typedef struct {
    char string[PATH_MAX];
} file_path;

status path_format(file_path *path, failure *why, const char *format, ...) KG_PRINTF(3, 4);
/* `relative` under the prefix that holds bin/kgate, in the build tree or wherever it was moved. */
status path_installed(const char *relative, file_path *path, failure *why);

/* Whether they are spelled alike, or lead to the same file. */
bool paths_name_one_file(const char *a, const char *b);

/* Appends a whole file, or standard input for "-". More than `limit_bytes` is bad input. */
status file_read(const char *path, size_t limit_bytes, text *content, failure *why);
/* Makes missing folders and replaces the file in one step: a reader sees the old or the new. A
 * link is followed, and a device or pipe is written in place. */
status file_write(const char *path, const char *bytes, size_t length, failure *why);

/* Makes missing parents too. */
status folder_create(const char *path, failure *why);
status folder_create_parent(const char *path, failure *why);
/* A private folder under $TMPDIR. */
status folder_create_temporary(file_path *path, failure *why);
/* Removes a folder that kgate made, with its content. Links are not followed. */
void folder_discard(const char *path);

#endif

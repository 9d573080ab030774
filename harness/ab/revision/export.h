/* Writes a commit's files, through the repository's own filters and an index of their own. */
#ifndef KGATE_AB_REVISION_EXPORT_H
#define KGATE_AB_REVISION_EXPORT_H

#include "ab/revision/paths.h"

/* With its submodules, as far as the repository has them checked out. `folder` becomes a repository
 * that borrows the objects. Appends the paths of the symbolic links to `links`. */
status export_commit(const char *repository, const char *commit, const char *folder, pool *strings,
                     string_array *links, failure *why);

#endif

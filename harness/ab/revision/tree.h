/* The user's working tree, which is only ever read. Its paths are relative to `root`. */
#ifndef KGATE_AB_REVISION_TREE_H
#define KGATE_AB_REVISION_TREE_H

#include "ab/revision/paths.h"

/* Something that git does not track. */
typedef enum {
    LOOSE_DATA,        /* a file or link that every side gets */
    LOOSE_FOLDER,      /* its entries follow */
    LOOSE_BULK,        /* a folder of data that is too large to go through */
    LOOSE_ENVIRONMENT, /* a folder of installed packages */
    LOOSE_SOURCE,      /* new code that is yet to be added: part of the change */
    LOOSE_COMPILED,    /* built from the working tree's code */
} loose_kind;

typedef struct {
    const char *path;
    loose_kind kind;
} loose_entry;

/* A zeroed one is empty. */
typedef struct {
    file_path root;
    const char *here; /* the working folder */
    ARRAY(loose_entry) loose;
    string_array environments;
    string_array common; /* what the user said that every side takes from here */
    pool strings;
} work_tree;

/* Finds the tree around the working folder. The caller frees it, also after a failure. */
status tree_open(work_tree *tree, failure *why);
/* Fills the rest. `common` holds paths as the user typed them. New code that is named by one of the
 * NULL-terminated `words`, such as a script that is not added yet, counts as data. */
status tree_survey(work_tree *tree, const string_array *common, const char *const *words,
                   failure *why);
/* Appends the tracked files that differ. `to` is NULL for the working tree. */
status tree_changes(work_tree *tree, const char *from, const char *to, string_array *paths,
                    failure *why);
bool tree_tracks(work_tree *tree, const char *path);
void tree_free(work_tree *tree);

#endif

/* The files that a side's commands really used, as their processes logged them. */
#ifndef KGATE_AB_REVISION_FOOTPRINT_H
#define KGATE_AB_REVISION_FOOTPRINT_H

#include "base/names.h"
#include "base/status.h"

enum {
    USE_READ = 1 << 0,
    USE_RAN = 1 << 1,
    USE_LOOKED = 1 << 2,
    USE_LISTED = 1 << 3,
    USE_MADE = 1 << 4, /* written before it was read: an output */
};

/* A zeroed one is empty. */
typedef struct {
    name_table paths;     /* absolute, and as they were asked for */
    ARRAY(unsigned) uses; /* by path */
    bool used_network;
} footprint;

/* Adds a log. Compiled Python counts as its source. */
status footprint_read(const char *log, footprint *used, failure *why);
status footprint_add(footprint *used, const char *path, unsigned uses, failure *why);
/* 0 for a path that it lacks. */
unsigned footprint_uses(const footprint *used, const char *path);
void footprint_free(footprint *used);

#endif

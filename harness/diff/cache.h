/* Earlier runs of a base, under $XDG_CACHE_HOME/kgate/diff. KEY.db holds the run, and KEY.files the
 * state of every file that its processes read, listed or looked for, besides the commit's own. A
 * run is reused only while all of those are as they were. Failing to use the cache is never an
 * error. */
#ifndef KGATE_DIFF_CACHE_H
#define KGATE_DIFF_CACHE_H

#include "ab/revision/checkout.h"
#include "ab/revision/footprint.h"
#include "result/run.h"

typedef struct {
    const work_tree *tree;
    file_path stem; /* empty without a cache */
    int64_t began_ns;
} base_cache;

/* Before anything is checked out. The key covers the commit, `settings`, the working folder, the
 * environment, this kgate and, for a real GPU, this boot of this machine. */
base_cache cache_open(const work_tree *tree, const char *commit, const string_array *settings,
                      bool needs_gpu);
/* `own` is as for proof_check_side(). After false both are empty. */
bool cache_load(const base_cache *cache, run_record *run, footprint *own);
/* Straight after the run. Keeps nothing of a run that used the network, or whose inputs changed
 * meanwhile. `outputs` are the files that kgate itself is about to write. */
void cache_save(const base_cache *cache, const checkout *base, const string_array *outputs,
                run_record *run, const footprint *own);
/* Forgets the run, after the diff that made it was refused. */
void cache_drop(const base_cache *cache);

#endif

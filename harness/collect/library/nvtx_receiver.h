/* Receives NVTX's ranges and puts them in the spool. It declares the little of NVTX's binary
 * interface that it uses, which has not changed since version 2, so it builds with no toolkit. */
#ifndef KGATE_COLLECT_LIBRARY_NVTX_RECEIVER_H
#define KGATE_COLLECT_LIBRARY_NVTX_RECEIVER_H

#include <stdbool.h>
#include <stdint.h>

typedef const void *nvtx_table_getter(uint32_t table);

/* Each library that was built with NVTX has its own tables, and calls this once. */
bool nvtx_attach(nvtx_table_getter *get_table);
/* Leaves out the ranges of other domains, which libraries use for their own. */
void nvtx_keep_to_default_domain(void);

#endif

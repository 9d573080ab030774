/* Turns a program's NVTX ranges into spool records. */
#ifndef KGATE_COLLECT_LIBRARY_NVTX_RECEIVER_H
#define KGATE_COLLECT_LIBRARY_NVTX_RECEIVER_H

#include <stdbool.h>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

/* Fills the tables of one executable or shared object. Each has its own, and all share one state.
 */
bool nvtx_attach(NvtxGetExportTableFunc_t get_export_table);
/* From now on, ignores named domains, in which vendor libraries put ranges of their own. */
void nvtx_keep_to_default_domain(void);

#endif

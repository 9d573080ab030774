/* Saves raw CUPTI buffers from real hardware, for tests to replay. A file, NN.cupti, is
 *
 *     cupti_dump_header, `record_bytes` of whole records, `name_bytes` of NUL-terminated names
 *
 * Each name pointer holds its name's offset plus 1, and NULL stays 0. A folder gets at most 32
 * files, 2 from each process, with the first 128 KiB of a buffer each. */
#ifndef KGATE_COLLECT_LIBRARY_CUPTI_DUMP_H
#define KGATE_COLLECT_LIBRARY_CUPTI_DUMP_H

#include "collect/library/cupti_functions.h"

#define CUPTI_DUMP_VARIABLE "KGATE_CUPTI_DUMP"
#define CUPTI_DUMP_MAGIC "kgcupti1"

typedef struct {
    char magic[8];
    uint32_t version; /* cuptiGetVersion: only the same release has the same strides */
    uint32_t record_count, record_bytes, name_bytes;
    int64_t clock_offset_ns;
} cupti_dump_header;

/* Where a record has its name pointer, or 0. */
size_t cupti_name_offset(CUpti_ActivityKind kind);
/* Does its best, in silence. Buffers with no kernel are passed over. */
void cupti_dump(const cupti_functions *cupti, const char *folder, uint8_t *buffer,
                size_t valid_bytes);

#endif

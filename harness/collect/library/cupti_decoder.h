/* Turns a buffer of CUPTI's activity records into spool records. */
#ifndef KGATE_COLLECT_LIBRARY_CUPTI_DECODER_H
#define KGATE_COLLECT_LIBRARY_CUPTI_DECODER_H

#include "collect/library/cupti_functions.h"

/* Call it before the completion callback returns: names are CUPTI's, and may not last longer. What
 * cannot be read is noted as lost since `since_ns`. Returns the buffer's latest correlation id, or
 * 0. */
uint32_t cupti_decode(const cupti_functions *cupti, uint8_t *buffer, size_t valid_bytes,
                      int64_t since_ns);

/* Correlation ids wrap round. 0 is earlier than any. */
static inline bool cupti_id_is_later(uint32_t id, uint32_t than) {
    return id != 0 && (than == 0 || (int32_t)(id - than) > 0);
}

#endif

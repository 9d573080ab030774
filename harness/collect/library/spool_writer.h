/* This process's spool. Every function is thread-safe, calls nothing but libc and leaves errno
 * alone. A forked child gets a file of its own with its first record. */
#ifndef KGATE_COLLECT_LIBRARY_SPOOL_WRITER_H
#define KGATE_COLLECT_LIBRARY_SPOOL_WRITER_H

#include "base/status.h"
#include "collect/spool_format.h"

/* Creates the file. Until this is called, records are ignored. */
status spool_open(const char *folder, failure *why);
/* Appends `record`, under a copy of `name` unless that is NULL. */
void spool_write(spool_record record, const char *name, size_t name_bytes);
/* For an event. `detail` is optional. */
void spool_write_detailed(spool_record record, const char *name, const char *detail);
void spool_note(spool_type type, const char *string);
/* `what` follows the count in a sentence, or is the whole sentence when the count is 0. */
void spool_note_loss(int64_t count, const char *what, int64_t from_ns, int64_t until_ns);
void spool_set_whole_until(int64_t time_ns);
/* Makes what follows readable without what came before, and gives its offset and the file's path.
 * -1 when the spool cannot be written. */
int64_t spool_mark(char *path, size_t capacity);
/* Writes the end marker, if this process has a file. */
void spool_end(void);

/* A copy that is never freed, the same for equal text. NULL when out of memory. */
const char *spool_keep_string(const char *string);
/* gettid(), as CUPTI reports it. */
uint32_t spool_thread(void);

/* What pairs a range's end with its beginning: the thread's stack in a domain, or an id. */
static inline uint64_t spool_stack_key(uint32_t domain) {
    return (uint64_t)spool_thread() << 32 | domain;
}
static inline uint64_t spool_id_key(uint64_t id) {
    return id | 1ULL << 63;
}
void spool_begin_range(uint64_t key, const char *name, size_t name_bytes);
void spool_end_range(uint64_t key);

#endif

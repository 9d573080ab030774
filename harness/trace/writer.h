/* Writes traces as one Chrome trace file, which Perfetto opens and `import` reads back.
 *
 * Each part starts with a metadata event named kgate_part, then has a thread_name event for each
 * track, in order, then its events. An event's `tid` counts the file's tracks from 1, and its times
 * count from the part's first event. Its `args` are the fields of trace_event that are not 0.
 * Version 2 added `detail` and the events of a dry run, whose times give only their order. */
#ifndef KGATE_TRACE_WRITER_H
#define KGATE_TRACE_WRITER_H

#include "trace/part.h"

#define TRACE_FILE_VERSION 2

typedef struct trace_writer trace_writer;

/* Makes sure that `path` can be written, but leaves it alone. A name that ends in .gz is gzipped.
 * `path` must outlive the writer. */
status trace_writer_open(const char *path, trace_writer **writer, failure *why);
/* The trace must have been tallied, which brings its times within bounds. */
status trace_writer_add(trace_writer *writer, const event_trace *trace, const trace_part *part,
                        failure *why);
/* Puts the file in place, in one step. */
status trace_writer_commit(trace_writer *writer, failure *why);
/* Safe on NULL. */
void trace_writer_free(trace_writer *writer);

/* The `cat` of each kind of event: PyTorch's, where it has one. */
const char *event_kind_category(event_kind kind);

#endif

/* Applies the options that choose what counts: the variant, the window, skips, folds and ignores.
 * Only index_build() uses this. */
#ifndef KGATE_TRACE_SELECTION_H
#define KGATE_TRACE_SELECTION_H

#include "trace/index.h"

/* Fills the index's labels, ignored names, variant and windows. */
status index_select(event_trace *trace, trace_index *index, failure *why);

#endif

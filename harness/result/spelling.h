/* One spelling for things that are the same. Tally applies these to what it stores; readers apply
 * them to what older versions stored, and to what people type. */
#ifndef KGATE_RESULT_SPELLING_H
#define KGATE_RESULT_SPELLING_H

#include "base/pool.h"
#include "base/text.h"

/* Some frameworks put a hash, a counter or the batch into a range's name, so that it never comes
 * back: "step[DECODE bs=24]" is stored as "step[DECODE bs=N]". `name` is a range's or a result's.
 * If today's name is another, this appends it to `today` and returns true. */
bool range_name_today(const char *name, text *today);

/* Whether two ranges, as they are stored, are steps of one server, as a prefill and a decode are.
 * Its traffic decides their number and order. Either may be NULL. */
bool ranges_are_server_steps(const char *a, const char *b);
/* Whether a range, as it is stored, is a server's step that only decodes. */
bool range_is_decode_step(const char *range);

/* Counting options, as "--ignore logging checkpoint", in the one order that does not depend on how
 * they were typed. NULL when there are none, or when memory runs out, which `strings` remembers. */
const char *counting_canonical(const char *typed, pool *strings);

#endif

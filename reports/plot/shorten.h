/* Long names made short enough to read. */
#ifndef KGATE_REPORTS_PLOT_SHORTEN_H
#define KGATE_REPORTS_PLOT_SHORTEN_H

#include "base/text.h"

/* Appends printable text of at most `characters`, with "…" for the middle of a longer string. */
void shorten_middle(text *to, const char *string, size_t characters);

#endif

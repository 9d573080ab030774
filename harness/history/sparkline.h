/* A series in one line of text. */
#ifndef KGATE_HISTORY_SPARKLINE_H
#define KGATE_HISTORY_SPARKLINE_H

#include "base/text.h"

/* Appends one bar for the median of each of up to 24 stretches of the values. */
void sparkline_append(text *line, const double *values, size_t count);

#endif

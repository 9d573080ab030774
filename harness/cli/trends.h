/* Histories and their steps, for people and for scripts. */
#ifndef KGATE_CLI_TRENDS_H
#define KGATE_CLI_TRENDS_H

#include "base/json.h"
#include "store/trends.h"

typedef struct {
    const char *metric; /* optional: only this one */
    bool everything;    /* text: every series and step */
    bool points;        /* JSON: each series' points too */
} trends_view;

status cli_print_trends(const trend_array *trends, trends_view view, failure *why);
/* The caller owns these two; NULL when out of memory. */
json_t *cli_trends_json(const trend_array *trends, trends_view view);
json_t *cli_step_json(const series_step *step);

/* Appends one bar for each of up to 24 stretches of the values. */
void cli_append_sparkline(text *line, const double *values, size_t count);

#endif

/* Histories and their steps, for people and for scripts. */
#ifndef KGATE_CLI_TRENDS_H
#define KGATE_CLI_TRENDS_H

#include "base/json.h"
#include "history/night.h"
#include "history/trends.h"

status cli_print_trends(const trend_array *trends, trend_choice choice, failure *why);
/* The caller owns these two; NULL when out of memory. */
json_t *cli_trends_json(const trend_array *trends, const char *metric, bool with_points);
json_t *cli_step_json(const series_step *step);
/* The times of a night that `ab` should settle. */
status cli_print_suspects(const run_record *run, const night_verdict *verdict, bool as_json,
                          failure *why);

#endif

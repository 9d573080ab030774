/* Runs in other tools' formats. A format is one file and one row of export_formats. */
#ifndef KGATE_EXPORT_EXPORT_H
#define KGATE_EXPORT_EXPORT_H

#include "base/json.h"
#include "store/store.h"

/* Appends a run to `out`. STATUS_UNAVAILABLE when the run has nothing that the format can hold. */
typedef status export_writer(const run_record *run, text *out, failure *why);

typedef struct {
    const char *name;
    export_writer *write;
    bool is_json; /* one run a file; CSV can go on with more */
} export_format;

status export_find_format(const char *name, const export_format **found, failure *why);
/* Appends every stored run. */
status export_all(run_store *store, const export_format *format, text *out, failure *why);

export_writer export_csv, export_bencher, export_action_smaller, export_action_bigger,
    export_google_benchmark;

/* The rest is for the formats. */

/* Whether another tool may take the result's figures at face value. */
bool export_is_sound(const run_record *run, const run_result *result);
/* Appends a name that is the same from night to night, and differs for other parameters. */
void export_append_name(const run_record *run, const run_result *result, text *name);
/* "traced_" for a time taken under a tracer and "dry_" in a dry run, lest either continue a
 * measured series; else "". */
const char *export_metric_prefix(const run_record *run, const result_metric *metric);
/* Appends and releases `document`. `entries` is how many figures it holds. */
status export_json(json_t *document, size_t entries, text *out, failure *why);

#endif

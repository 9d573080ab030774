/* libFuzzer's entry to each reader of outside data. $KGATE_FUZZ names the reader. A trace that is
 * read is also counted and diagnosed. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collect/collector.h"
#include "collect/spool.h"
#include "count/count.h"
#include "csv/csv.h"
#include "gate/rules/rules.h"
#include "import/import.h"
#include "measure/safetensors.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static status take_trace(void *run, const trace_part *part, event_trace *trace, failure *why) {
    return count_trace(trace, &part->counting, run, why);
}

static status read_trace(const uint8_t *bytes, size_t length, failure *why) {
    int file = memfd_create("trace", 0);
    if (file < 0 || write(file, bytes, length) != (ssize_t)length) {
        abort();
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    run_record run;
    run_init(&run, "import");
    import_request request = {.paths = &(string_array){(const char *[]){path}, 1, 1},
                              .name = "fuzzed",
                              .options = &(tally_options){.same_thread = length % 2},
                              .take = take_trace,
                              .context = &run};
    status outcome = import_files(&request, &run, why);
    run_free(&run);
    close(file);
    return outcome;
}

static status read_spool(const uint8_t *bytes, size_t length, failure *why) {
    FILE *stream = length > 0 ? fmemopen((void *)bytes, length, "rb") : NULL;
    if (!stream) {
        return STATUS_OK;
    }
    event_trace trace = {0};
    run_record run;
    run_init(&run, "record");
    status outcome = spool_read_stream(stream, "fuzzed", &(spool_options){INT64_MIN, INT64_MAX},
                                       &trace, &(spool_summary){0}, why);
    if (outcome == STATUS_OK) {
        tally_options options = {.subject = "fuzzed", .ranks_by_device = true};
        outcome = count_trace(&trace, &options, &run, why);
    }
    run_free(&run);
    trace_free(&trace);
    fclose(stream);
    return outcome;
}

static status read_tensors(const uint8_t *bytes, size_t length, failure *why) {
    tensor_file file;
    status outcome = tensor_file_parse(bytes, length, &file, why);
    tensor_file_free(&file);
    return outcome;
}

static status read_csv(const uint8_t *bytes, size_t length, failure *why) {
    static const csv_request requests[] = {{{"value"}, 0, false}, {{"a_ns", "b_ns"}, 0, true}};
    status outcome = STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        csv_table table = {0};
        outcome = csv_parse((const char *)bytes, length, &requests[i], &table, why);
        csv_table_free(&table);
    }
    return outcome;
}

static status read_rules(const uint8_t *bytes, size_t length, failure *why) {
    rule_set rules = {0};
    status outcome = rules_parse("fuzzed", (const char *)bytes, length, &rules, why);
    rule_set_free(&rules);
    return outcome;
}

/* The spool's format is private, so its seed is written by the collector of the same build. */
static void write_spool_seed(const char *folder) {
    const collector_api *collector;
    failure why;
    if (collector_load(&collector, &why) || collector->start(folder, false, &why)) {
        fprintf(stderr, "%s\n", why.message);
        abort();
    }
    collector->range_push("step");
    for (event_kind kind = EVENT_API; kind < EVENT_RANGE; kind++) {
        collector->emit(&(live_event){kind, EVENT_D2H, "cudaMemcpy", 10, 20, 1, 4});
    }
    collector->range_pop();
    collector->finish();
}

static status (*reader)(const uint8_t *bytes, size_t length, failure *why);

int LLVMFuzzerInitialize(int *count, char ***words) {
    static const struct {
        const char *name;
        status (*read)(const uint8_t *bytes, size_t length, failure *why);
    } readers[] = {
        {"trace", read_trace}, {"results", read_trace}, /* the same entry, with seeds of its own */
        {"spool", read_spool}, {"tensors", read_tensors}, {"csv", read_csv}, {"rules", read_rules}};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        reader = string_equal(getenv("KGATE_FUZZ"), readers[i].name) ? readers[i].read : reader;
    }
    if (!reader) {
        fputs("set KGATE_FUZZ to trace, results, spool, tensors, csv or rules\n", stderr);
        abort();
    }
    if (reader == read_spool && getenv("KGATE_FUZZ_CORPUS")) {
        write_spool_seed(getenv("KGATE_FUZZ_CORPUS"));
    }
    (void)count, (void)words;
    return 0;
}

/* A refusal must come with a message. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    failure why = {{0}};
    if (reader(bytes, length, &why) != STATUS_OK && why.message[0] == '\0') {
        abort();
    }
    return 0;
}

/* Prints the CPU seconds that the account of a loaded trace takes, with its idle causes. */
#include <stdio.h>
#include <time.h>

#include "import/import.h"
#include "trace/account.h"

static status time_account_of(const trace_index *index, run_record *run, failure *why) {
    run_result *result = run_add_result(run, "w", NULL, NULL);
    clock_t start = clock();
    idle_stretches idle;
    device_records records = {0};
    metric_values values = {0};
    status outcome = idle_find(index, &idle, why);
    bool fits = result != NULL;
    for (event_id id = 0; fits && id < index->count; id++) {
        fits = !index_runs_on_device(index, id) || ARRAY_APPEND(&records, device_record(index, id));
    }
    fits =
        fits && account_charge(index, &idle, &records, (metric_values *[]){&values, NULL}, result);
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    ARRAY_FREE(&records);
    ARRAY_FREE(&idle);
    return fits ? outcome : FAIL_MEMORY(why);
}

static status take(void *run, const trace_part *part, event_trace *trace, failure *why) {
    trace_index index;
    status outcome = index_build(trace, &part->counting, &index, why);
    if (outcome == STATUS_OK) {
        outcome = time_account_of(&index, run, why);
    }
    index_free(&index);
    return outcome;
}

int main(int argc, char **argv) {
    run_record run;
    run_init(&run, "bench");
    const char *path = argc == 2 ? argv[1] : "-";
    import_request request = {.paths = &(string_array){&path, 1, 1},
                              .options = &(tally_options){0},
                              .take = take,
                              .context = &run};
    failure why;
    status outcome = import_files(&request, &run, &why);
    if (outcome != STATUS_OK) {
        fprintf(stderr, "%s\n", why.message);
    }
    run_free(&run);
    return (int)outcome;
}

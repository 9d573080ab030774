#include "import/import.h"

#include <inttypes.h>

#include "import/benchmark.h"
#include "import/formats.h"

typedef struct {
    int rank;
    const char *title;
} rank_owner;

struct import_progress {
    const import_path *file;
    bool several; /* the files are ranks of one job */
    ARRAY(rank_owner) ranks;
    size_t traces, numbered_in_order;
    int64_t world_size;
    const char *with_kernels, *without_kernels; /* the title of one such file */
};

static const rank_owner *find_rank(const struct import_progress *progress, int rank) {
    for (size_t i = 0; i < progress->ranks.count; i++) {
        if (progress->ranks.items[i].rank == rank) {
            return &progress->ranks.items[i];
        }
    }
    return NULL;
}

/* As the trace says, or as its file's name does, or else the first that is free. */
static status choose_rank(import_job *job, const event_trace *trace, int *rank, failure *why) {
    struct import_progress *progress = job->progress;
    *rank = trace->ranked ? trace->rank : path_rank(progress->file->path);
    progress->numbered_in_order += *rank < 0;
    for (int candidate = 0; *rank < 0; candidate++) {
        *rank = find_rank(progress, candidate) ? NO_RANK : candidate;
    }
    const rank_owner *owner = find_rank(progress, *rank);
    if (owner) {
        run_warn(job->run, "%s and %s are both rank %d, so their figures are added", owner->title,
                 job->title, *rank);
        return STATUS_OK;
    }
    rank_owner fresh = {*rank, job->title};
    return ARRAY_APPEND(&progress->ranks, fresh) ? STATUS_OK : FAIL_MEMORY(why);
}

status import_deliver(import_job *job, const trace_part *part, event_trace *trace, failure *why) {
    const import_request *request = job->request;
    struct import_progress *progress = job->progress;
    trace_part whole = part ? *part : (trace_part){.rank = NO_RANK};
    if (!part || request->options_given) {
        whole.counting.same_thread = request->options->same_thread;
        whole.counting.skips = request->options->skips;
        whole.counting.folds = request->options->folds;
        whole.counting.ignores = request->options->ignores;
    }
    whole.counting.ranks_by_device |= job->ranks_by_device && !progress->several;
    if (whole.is_suite) {
        whole.counting.prefix = request->name;
    } else if (!part || request->name) {
        whole.counting.subject = job->workload;
    }
    if (progress->several && !whole.is_suite && whole.rank == NO_RANK) {
        TRY(choose_rank(job, trace, &whole.rank, why));
        *(trace->sees & TRACE_SEES_KERNELS ? &progress->with_kernels : &progress->without_kernels) =
            job->title;
    }
    int stated = path_rank(progress->file->path);
    if (!part && !progress->several && !trace->ranked && stated >= 0) {
        /* Alone it has no results by rank, but a group of runs needs to know which it was. */
        run_set(job->run, &job->run->settings, "rank",
                pool_format(&job->run->strings, "%d", stated));
    }
    progress->traces++;
    return request->take(request->context, &whole, trace, why);
}

status import_read_all(import_job *job, failure *why) {
    while (!job->input->ended) {
        TRY(input_extend(job->input, why));
    }
    return job->input->damage ? FAIL(why, STATUS_BAD_INPUT, "it %s", job->input->damage)
                              : STATUS_OK;
}

static status read_file(import_job *job, failure *why) {
    TRY(input_open(job->progress->file->path, job->input, why));
    TRY(formats_choose(job, job->progress->file, &job->format, why));
    size_t before = job->benchmarks->count + job->progress->traces;
    TRY(job->format->read(job, why));
    job->foreign = job->benchmarks->count + job->progress->traces == before;
    return job->foreign ? import_refuse_unknown("it has no results, or is", why) : STATUS_OK;
}

static status import_file(import_job job, failure *why) {
    const import_path *file = job.progress->file;
    import_input input;
    job.input = &input;
    job.title = string_equal(file->path, "-") ? "standard input" : file->path;
    status outcome = read_file(&job, why);
    input_close(&input);
    if (job.world_size > job.progress->world_size) {
        job.progress->world_size = job.world_size;
    }
    if (outcome == STATUS_BAD_INPUT && job.foreign && file->from_folder) {
        run_warn(job.run, "%s is no trace, and was left out", file->path);
        return STATUS_OK;
    }
    if (outcome != STATUS_OK) {
        failure_prefix(why, "%s", job.title);
    }
    return outcome;
}

static status check_whole(const import_request *request, const struct import_progress *progress,
                          run_record *run, failure *why) {
    if (progress->traces == 0 && run->results.count == 0) {
        return FAIL(why, STATUS_BAD_INPUT, "the folder %s has no traces", request->paths->items[0]);
    }
    if (progress->several && progress->world_size > (int64_t)progress->ranks.count) {
        run_warn(run, "the total covers %zu of the job's %" PRId64 " ranks", progress->ranks.count,
                 progress->world_size);
    }
    if (progress->numbered_in_order > 1) {
        run_warn(run,
                 "%zu traces state no rank, and were taken as ranks in the order of their names; "
                 "if they are cycles of one process, read the ranges' totals",
                 progress->numbered_in_order);
    }
    if (progress->with_kernels && progress->without_kernels) {
        run_warn(run, "%s saw no GPU, so the total has no GPU figures; import the others alone",
                 progress->without_kernels);
    }
    return run_check_memory(run, why);
}

status import_files(const import_request *request, run_record *run, failure *why) {
    import_paths paths;
    struct import_progress progress = {0};
    benchmark_list benchmarks = {0};
    status outcome = paths_expand(request->paths, &paths, why);
    import_job job = {.request = request,
                      .run = run,
                      .workload = request->name ? request->name : paths.workload,
                      .benchmarks = &benchmarks,
                      .progress = &progress};
    for (size_t i = 0; outcome == STATUS_OK && i < paths.files.count; i++) {
        progress.file = &paths.files.items[i];
        progress.several = paths.files.count > 1 || progress.file->from_folder;
        outcome = import_file(job, why);
    }
    if (outcome == STATUS_OK) {
        outcome = benchmarks_finish(run, &benchmarks, why);
    }
    benchmarks_free(&benchmarks);
    if (outcome == STATUS_OK) {
        outcome = check_whole(request, &progress, run, why);
    }
    ARRAY_FREE(&progress.ranks);
    paths_free(&paths);
    return outcome;
}

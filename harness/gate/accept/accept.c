#include "gate/accept/accept.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "compare/causes.h"
#include "gate/accept/update.h"
#include "gate/defaults.h"

typedef struct {
    const accept_request *request;
    run_view view;
    accept_outcome *outcome;
    ARRAY(rules_draft) drafts; /* one for each of the outcome's files */
    name_table paths;          /* the same, from 1 */
    name_id *file_of;          /* by subject */
    int folder;                /* locked, or -1 */
    failure *why;
} accept_job;

/* A file is replaced and not changed, so the lock is on its folder. A filesystem that cannot lock,
 * or a folder that cannot be opened, is left to fail at the write if it must. */
static status lock_folder(accept_job *job) {
    file_path path;
    TRY(path_format(&path, job->why, "%s",
                    job->request->out ? job->request->out : "baselines/file"));
    TRY(folder_create_parent(path.string, job->why));
    job->folder = open(dirname(path.string), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (job->folder >= 0 && flock(job->folder, LOCK_EX) != 0 && errno == EINTR) {
    }
    return STATUS_OK;
}

static status assign_files(accept_job *job) {
    const run_view *view = &job->view;
    for (size_t i = 0; i < view->subjects.count; i++) {
        if (!view->subjects.items[i].ran) {
            continue;
        }
        baseline_path usual = accepted_file_of(view->run, &view->subjects.items[i]);
        const char *path = job->request->out ? job->request->out : usual.string;
        job->file_of[i] = names_intern(&job->paths, path, strlen(path));
        accept_file file = {pool_copy(&job->outcome->strings, path)};
        if (job->file_of[i] == NO_NAME || !file.path ||
            (job->file_of[i] > job->drafts.count &&
             !(ARRAY_APPEND(&job->outcome->files, file) && ARRAY_PUSH(&job->drafts)))) {
            return FAIL_MEMORY(job->why);
        }
    }
    return STATUS_OK;
}

static status update_files(accept_job *job, bool *adds) {
    size_t rules = 0;
    for (size_t i = 0; i < job->drafts.count; i++) {
        accept_file *file = &job->outcome->files.items[i];
        for (size_t j = 0; j < job->view.subjects.count; j++) {
            adds[j] = job->file_of[j] == i + 1;
        }
        TRY(draft_open(file->path, &job->drafts.items[i], job->why));
        TRY(draft_update(&job->drafts.items[i], job->request, &job->view, adds, file, job->outcome,
                         job->why));
        rules += file->added + file->updated + file->unchanged;
    }
    if (rules == 0) {
        job->outcome->changes.count = 0;
        return FAIL(job->why, STATUS_UNAVAILABLE, "the run has no exact counts to accept");
    }
    return STATUS_OK;
}

static status check_harmless(const accept_request *request, failure *why) {
    const run_record *run = request->run;
    for (size_t i = 0; i < request->harmless.count; i++) {
        bool found = false;
        for (size_t j = 0; !found && j < run->guesses.count; j++) {
            found = names_guess(request->harmless.items[i], &run->guesses.items[j]);
        }
        if (!found) {
            return FAIL(why, STATUS_BAD_INPUT, "--harmless: the run made no guess at %s%s%s",
                        request->harmless.items[i], run->guesses.count ? "; it made one at " : "",
                        run->guesses.count ? run->guesses.items[0].source : "");
        }
    }
    return STATUS_OK;
}

static status note_guess(accept_job *job, const run_guess *guess) {
    accept_read entry = {pool_copy(&job->outcome->strings, guess->source), (double)guess->reads,
                         true};
    name_id subject = names_find(&job->view.subject_names, guess->subject, strlen(guess->subject));
    size_t file = subject != NO_NAME && job->file_of[subject - 1] != NO_NAME
                      ? job->file_of[subject - 1] - 1
                      : 0;
    rule_set *set = &job->drafts.items[file].set;
    for (size_t i = 0; i < set->rules.count; i++) {
        entry.harmless |= rule_excuses(&set->rules.items[i], guess);
    }
    for (size_t i = 0; !entry.harmless && i < job->request->harmless.count; i++) {
        entry.harmless = names_guess(job->request->harmless.items[i], guess);
        int line = 0;
        size_t length = *guess->code ? source_split(guess->source, &line) : strlen(guess->source);
        gate_rule rule = {.match = guess->subject,
                          .literal = strchr(guess->subject, '*') != NULL,
                          .harmless = pool_copy_bytes(&set->strings, guess->source, length),
                          .code = *guess->code ? guess->code : NULL,
                          .reason = job->request->reason};
        if (entry.harmless && !(rule.harmless && ARRAY_APPEND(&set->rules, rule))) {
            return FAIL_MEMORY(job->why);
        }
        job->outcome->files.items[file].added += entry.harmless;
    }
    return entry.place && ARRAY_APPEND(&job->outcome->reads, entry) ? STATUS_OK
                                                                    : FAIL_MEMORY(job->why);
}

static status note_reads(accept_job *job) {
    const run_record *run = job->view.run;
    for (size_t i = 0; i < run->guesses.count; i++) {
        TRY(note_guess(job, &run->guesses.items[i]));
    }
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        bool counted = !result->range &&
                       (result->rank == NO_RANK || run_view_subject(&job->view, i)->ranks == 1);
        for (size_t j = 0; counted && j < result->origins.count; j++) {
            const work_origin *origin = &result->origins.items[j];
            accept_read entry = {.reads = work_counts_get(&origin->total, METRIC_UNKNOWN_READS)};
            text place = {0};
            origin_append_name(origin->op, origin->source, &place);
            entry.place =
                pool_copy(&job->outcome->strings, place.length ? place.bytes : "an unknown place");
            text_free(&place);
            if (entry.reads > 0 && !(entry.place && ARRAY_APPEND(&job->outcome->reads, entry))) {
                return FAIL_MEMORY(job->why);
            }
        }
    }
    return STATUS_OK;
}

static status write_drafts(accept_job *job) {
    accept_file *files = job->outcome->files.items;
    size_t loosened = 0;
    for (size_t i = 0; i < job->outcome->changes.count; i++) {
        loosened += job->outcome->changes.items[i].loosens;
    }
    if (loosened > 0 && !job->request->reason) {
        return FAIL(job->why, STATUS_FAILED,
                    "nothing was written, since %zu limit%s would loosen; if that is intended, add "
                    "--loosen --reason TEXT",
                    loosened, loosened > 1 ? "s" : "");
    }
    for (size_t i = 0; i < job->drafts.count; i++) {
        if (files[i].added + files[i].updated + files[i].removed > 0) {
            TRY(draft_render(&job->drafts.items[i], job->why));
        }
    }
    /* From here a signal waits, so that it leaves no half-written file. */
    interrupt_catch();
    for (size_t i = 0; i < job->drafts.count; i++) {
        const text *content = &job->drafts.items[i].content;
        if (content->length > 0) {
            TRY(file_write(files[i].path, content->bytes, content->length, job->why));
            files[i].written = true;
        }
    }
    return STATUS_OK;
}

static status accept_all(accept_job *job) {
    const accept_request *request = job->request;
    for (size_t i = 0; i < request->metrics.count; i++) {
        const metric_info *metric = metric_find(request->metrics.items[i]);
        if (!metric || !metric->exact || metric->neutral) {
            return FAIL(job->why, STATUS_BAD_INPUT,
                        "--metric takes an exact count of which fewer are better, such as kernels, "
                        "not '%s'",
                        request->metrics.items[i]);
        }
    }
    TRY(run_check_steps(request->run, request->steps, job->why));
    TRY(check_harmless(request, job->why));
    TRY(run_check_acceptable(request->run, job->why));
    TRY(run_view_open(request->run, &job->view, job->why));
    job->file_of =
        pool_alloc(&job->view.memory, job->view.subjects.count + 1, sizeof *job->file_of);
    bool *adds = pool_alloc(&job->view.memory, job->view.subjects.count + 1, sizeof *adds);
    if (!job->file_of || !adds) {
        return FAIL_MEMORY(job->why);
    }
    TRY(lock_folder(job));
    TRY(assign_files(job));
    TRY(update_files(job, adds));
    TRY(note_reads(job));
    return write_drafts(job);
}

status accept_run(const accept_request *request, accept_outcome *outcome, failure *why) {
    *outcome = (accept_outcome){0};
    accept_job job = {.request = request, .outcome = outcome, .folder = -1, .why = why};
    status accepted = accept_all(&job);
    if (job.folder >= 0) {
        close(job.folder);
    }
    for (size_t i = 0; i < job.drafts.count; i++) {
        draft_free(&job.drafts.items[i]);
    }
    ARRAY_FREE(&job.drafts);
    names_free(&job.paths);
    run_view_free(&job.view);
    return accepted;
}

void accept_outcome_free(accept_outcome *outcome) {
    ARRAY_FREE(&outcome->files);
    ARRAY_FREE(&outcome->changes);
    ARRAY_FREE(&outcome->reads);
    pool_free(&outcome->strings);
}

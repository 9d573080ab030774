/* P12 and P13: an unmodified PyTorch program is traced, and its own profiler does no silent harm.
 */
#include <math.h>

#include "base/embed.h"
#include "base/process.h"
#include "probes/probe.h"

EMBED_TEXT(probe_pytorch_source, "harness/probes/pytorch.py");

enum { ADDS = 10 };

/* What follows `key` at the start of a line, or NULL. */
static const char *said(const text *output, const char *key) {
    for (const char *line = text_string(output); *line; line += *line == '\n') {
        if (string_starts_with(line, key)) {
            return line + strlen(key);
        }
        line += strcspn(line, "\n");
    }
    return NULL;
}

static void note_lines(const text *output) {
    for (const char *line = text_string(output); *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        probe_note("python: %.*s", length, line);
        line += length;
    }
}

static status trace_python(probe *p, const char *program, text *output, failure *why) {
    const char *python = getenv("PYTHON");
    file_path script;
    file_path spool;
    TRY(path_format(&script, why, "%s/probe.py", p->scratch));
    TRY(file_write(script.string, probe_pytorch_source, strlen(probe_pytorch_source), why));
    TRY(probe_inject(p, program, &spool, why));
    const char *words[] = {python && *python ? python : "python3", script.string, program, NULL};
    status ran =
        process_capture(&(process_request){.words = words, .with_errors = true}, output, why);
    note_lines(output);
    if (ran == STATUS_UNAVAILABLE || said(output, "skipped ")) {
        probe_skip(p, ran == STATUS_UNAVAILABLE ? why->message : "it needs PyTorch with CUDA");
        return STATUS_OK;
    }
    expect_equal(p, STATUS_OK, ran, "the program's status");
    return probe_read(p, spool.string, false, why);
}

static void judge_ranges(probe *p, const text *output) {
    const char *cuptis = said(output, "cuptis ");
    expect_no_loss(p);
    expect_no_orphan(p);
    expect_between(p, 2 * ADDS, INFINITY, probe_metric(p, "outermost", "kernels"),
                   "kernels of a range that opened before CUDA started");
    expect_metric(p, "adds", "kernels", ADDS);
    expect_metric(p, "annotated adds", "kernels", ADDS);
    expect_metric(p, "item", "d2h_copies", 1);
    expect_metric(p, "item", "host_syncs", 1);
    expect_equal(p, 1, cuptis ? strtod(cuptis, NULL) : NAN, "copies of libcupti in the process");
    if (!said(output, "uncompiled ")) {
        expect_metric(p, "compiled", "kernels", 1);
        probe_note_kernels(p, "compiled");
    }
}

static void judge_clash(probe *p, KG_MAYBE_UNUSED const text *output) {
    if (p->trace.losses.count > 0) {
        expect_equal(p, false, p->tallied.complete,
                     "whether a trace with losses is called complete");
        return;
    }
    expect_metric(p, "before", "kernels", ADDS);
    expect_metric(p, "during", "kernels", ADDS);
    expect_metric(p, "after", "kernels", ADDS);
}

static status run(probe *p, const char *program, void (*judge)(probe *, const text *),
                  failure *why) {
    text output = {0};
    status outcome = trace_python(p, program, &output, why);
    if (outcome == STATUS_OK && !p->skipped) {
        judge(p, &output);
    }
    text_free(&output);
    return outcome;
}

status probe_pytorch(probe *p, failure *why) {
    return run(p, "ranges", judge_ranges, why);
}

status probe_clash(probe *p, failure *why) {
    return run(p, "clash", judge_clash, why);
}

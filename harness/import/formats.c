#include "import/formats.h"

#include "base/encoding.h"
#include "import/values.h"

/* The first that recognises a file reads it. Any JSON may be a Chrome trace, so that comes last. */
static const importer *const importers[] = {
    &nsight_importer,           &rocprof_importer,          &serving_importer,
    &printed_importer,          &llama_bench_importer,      &nvbench_importer,
    &google_benchmark_importer, &pytest_benchmark_importer, &hyperfine_importer,
    &proton_importer,           &bencher_importer,          &chrome_importer,
};

#define MAGIC(literal) literal, sizeof(literal) - 1

static const struct {
    const char *magic;
    size_t length;
    const char *advice;
} unreadable_formats[] = {
    {MAGIC("\x28\xb5\x2f\xfd"), "it is packed with zstd; try: zstd -dc FILE | kgate import -"},
    {MAGIC("\xfd"
           "7zXZ"),
     "it is packed with xz; try: xz -dc FILE | kgate import -"},
    {MAGIC("BZh"), "it is packed with bzip2; try: bzip2 -dc FILE | kgate import -"},
    {MAGIC("\x1f\x8b"), "it is gzipped twice; try: gzip -dc FILE | kgate import -"},
    {MAGIC("PK\x03\x04"), "it is a zip archive; unpack it and import the folder"},
    {MAGIC("version https://git-lfs"), "it is a Git LFS pointer; get the file with: git lfs pull"},
};

static status refuse_report(const char *path, failure *why) {
    text command = {0};
    text_append(&command, "nsys export --type sqlite ");
    text_append_shell_word(&command, string_equal(path, "-") ? "REPORT.nsys-rep" : path);
    failure_set(why, "it is an Nsight Systems report; import the .sqlite file that this makes: %s",
                text_string(&command));
    text_free(&command);
    return STATUS_BAD_INPUT;
}

static status refuse_known(const char *path, json_slice head, failure *why) {
    if (string_starts_with(head.start, "NVIDIA Tegra Profiler Report") ||
        string_ends_with(path, ".nsys-rep") || string_ends_with(path, ".qdrep")) {
        return refuse_report(path, why);
    }
    for (size_t i = 0; i < COUNT_OF(unreadable_formats); i++) {
        if (head.length >= unreadable_formats[i].length &&
            memcmp(head.start, unreadable_formats[i].magic, unreadable_formats[i].length) == 0) {
            return FAIL(why, STATUS_BAD_INPUT, "%s", unreadable_formats[i].advice);
        }
    }
    return STATUS_OK;
}

status import_refuse_unknown(const char *what, failure *why) {
    text kinds = {0};
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        text_format(&kinds, "%s%s", i > 0 ? ", " : "", importers[i]->name);
    }
    failure_set(why, "%s of no kind that kgate reads: %s", what, text_string(&kinds));
    text_free(&kinds);
    return STATUS_BAD_INPUT;
}

static bool is_archive(json_slice head) {
    enum { TAR_MAGIC_AT = 257 };
    return head.length > TAR_MAGIC_AT && string_starts_with(head.start + TAR_MAGIC_AT, "ustar");
}

static status explain_format(import_job *job, const char *path, failure *why) {
    json_slice head = {job->input->at, input_unread(job->input)};
    job->foreign = !path_suggests_trace(path);
    if (job->input->damage) {
        return FAIL(why, STATUS_BAD_INPUT, "it %s", job->input->damage);
    }
    if (json_skip_space(head.start) == job->input->end && job->input->ended) {
        return FAIL(why, STATUS_BAD_INPUT, "it is empty; the profiler may not have been stopped");
    }
    if (is_archive(head)) {
        return FAIL(why, STATUS_BAD_INPUT, "it is a tar archive; unpack it and import the folder");
    }
    return import_refuse_unknown("it is", why);
}

static bool recognises(const importer *format, json_slice head) {
    bool all = !format->recognises || format->recognises(head);
    for (size_t i = 0; all && i < COUNT_OF(format->marks) && format->marks[i]; i++) {
        all = json_slice_contains(head, format->marks[i]);
    }
    return all;
}

/* A trace's names and metadata may hold any format's marks. */
static const importer *find_importer(json_slice head) {
    bool has_events =
        json_slice_contains(head, "\"traceEvents\"") ||
        (json_slice_contains(head, "\"ph\":") && json_slice_contains(head, "\"ts\":"));
    if (has_events && recognises(&chrome_importer, head)) {
        return &chrome_importer;
    }
    for (size_t i = 0; !is_archive(head) && i < COUNT_OF(importers); i++) {
        if (recognises(importers[i], head)) {
            return importers[i];
        }
    }
    return NULL;
}

/* Results may be UTF-16, or come at the end of a long log. */
static status search_text(import_job *job, const importer **found, failure *why) {
    bool wide = encoding_wide_charset(job->input->at, input_unread(job->input));
    text content = {0};
    failure ignored;
    if ((wide || !memchr(job->input->at, '\0', input_unread(job->input))) &&
        values_read_text(job, &content, &ignored) == STATUS_OK) {
        *found = find_importer((json_slice){content.bytes, content.length});
    }
    text_free(&content);
    if (wide && *found == &chrome_importer) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "it is UTF-16; try: iconv -f utf-16 -t utf-8 FILE | kgate import -");
    }
    *found = *found == &chrome_importer ? NULL : *found;
    return STATUS_OK;
}

status formats_choose(import_job *job, const import_path *file, const importer **format,
                      failure *why) {
    json_slice head = {job->input->at, input_unread(job->input)};
    if (recognises(&nsight_importer, head)) {
        *format = &nsight_importer;
        return STATUS_OK;
    }
    TRY(refuse_known(file->path, head, why));
    bool wide = encoding_wide_charset(head.start, head.length);
    /* The logs that lie beside a job's traces are no part of it. */
    bool is_log = file->from_folder && !path_suggests_trace(file->path) &&
                  !recognises(&chrome_importer, head);
    *format = wide || is_log ? NULL : find_importer(head);
    if (!*format && !is_log) {
        TRY(search_text(job, format, why));
    }
    return *format ? STATUS_OK : explain_format(job, file->path, why);
}

#include "reports/plot/gnuplot.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/embed.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/process.h"

EMBED_TEXT(report_draw_script, "reports/plot/draw.gp");

enum { MOST_PROCESSES = 4, FEWEST_PLOTS_PER_PROCESS = 4, LARGEST_PNG_BYTES = 64 << 20 };

/* One process. Its script holds nothing but numbers and the names of numbered files. */
typedef struct {
    const char *folder;
    char script[32];
    pthread_t thread;
    bool threaded;
    status outcome;
    failure why;
} batch;

bool gnuplot_installed(void) {
    process_request request = {.words = (const char *const[]){"gnuplot", "--version", NULL}};
    text version = {0};
    failure why;
    status outcome = process_capture(&request, &version, &why);
    text_free(&version);
    return outcome != STATUS_UNAVAILABLE;
}

static status write_text(const char *folder, const char *name, text *content, failure *why) {
    file_path path;
    status outcome =
        content->exhausted ? FAIL_MEMORY(why) : path_format(&path, why, "%s/%s", folder, name);
    if (outcome == STATUS_OK) {
        outcome = file_write(path.string, text_string(content), content->length, why);
    }
    text_free(content);
    return outcome;
}

static status write_inputs(const char *folder, const plot *plots, size_t count, failure *why) {
    text content = {0};
    text_append(&content, report_draw_script);
    TRY(write_text(folder, "draw.gp", &content, why));
    for (size_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "%zu.tsv", i);
        canvas_append_data(&plots[i].marks, &content);
        TRY(write_text(folder, name, &content, why));
    }
    return STATUS_OK;
}

static status write_script(batch *job, const plot *plots, size_t first, size_t count, size_t stride,
                           failure *why) {
    text script = {0};
    for (size_t i = first; i < count; i += stride) {
        text_format(&script, "marks = '%zu.tsv'; picture = '%zu.png'; width = %d; height = %d\n", i,
                    i, plots[i].marks.width, plots[i].marks.height);
        text_append(&script, "load 'draw.gp'\n");
    }
    snprintf(job->script, sizeof job->script, "batch%zu.gp", first);
    return write_text(job->folder, job->script, &script, why);
}

static const char *last_line(text *output) {
    while (output->length > 0 && strchr(" \n", output->bytes[output->length - 1])) {
        output->bytes[--output->length] = '\0';
    }
    const char *newline = strrchr(text_string(output), '\n');
    return newline ? newline + 1 : text_string(output);
}

static void *run_batch(void *argument) {
    batch *job = argument;
    /* -d leaves out the user's own start-up file. */
    process_request request = {.words = (const char *const[]){"gnuplot", "-d", job->script, NULL},
                               .folder = job->folder,
                               .with_errors = true};
    text output = {0};
    failure why;
    if (process_capture(&request, &output, &why) != STATUS_OK) {
        const char *said = last_line(&output);
        job->outcome =
            FAIL(&job->why, STATUS_UNAVAILABLE, "%s%s%.300s (--no-plots writes only the tables)",
                 why.message, *said ? ": " : "", said);
    }
    text_free(&output);
    return NULL;
}

static size_t process_count(size_t plots) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t most = cores < 1 ? 1 : cores < MOST_PROCESSES ? (size_t)cores : MOST_PROCESSES;
    size_t useful = (plots + FEWEST_PLOTS_PER_PROCESS - 1) / FEWEST_PLOTS_PER_PROCESS;
    return useful < most ? useful : most;
}

static status run_batches(const char *folder, const plot *plots, size_t count, failure *why) {
    batch jobs[MOST_PROCESSES] = {0};
    size_t processes = process_count(count);
    for (size_t i = 0; i < processes; i++) {
        jobs[i].folder = folder;
        TRY(write_script(&jobs[i], plots, i, count, processes, why));
    }
    for (size_t i = 1; i < processes; i++) {
        jobs[i].threaded = pthread_create(&jobs[i].thread, NULL, run_batch, &jobs[i]) == 0;
    }
    status outcome = STATUS_OK;
    for (size_t i = 0; i < processes; i++) {
        if (jobs[i].threaded) {
            pthread_join(jobs[i].thread, NULL);
        } else {
            run_batch(&jobs[i]);
        }
        if (jobs[i].outcome != STATUS_OK) {
            outcome = jobs[i].outcome;
            *why = jobs[i].why;
        }
    }
    TRY(interrupt_check(why));
    return outcome;
}

/* gnuplot exits with 0 when the disk fills, so look for the chunk that ends every PNG. */
static bool is_whole_png(const text *bytes) {
    static const char end[] = "IEND\xae\x42\x60\x82";
    const size_t length = sizeof end - 1;
    return bytes->length > length &&
           memcmp(bytes->bytes + bytes->length - length, end, length) == 0;
}

static status draw_in(const char *folder, plot *plots, size_t count, failure *why) {
    TRY(write_inputs(folder, plots, count, why));
    TRY(run_batches(folder, plots, count, why));
    for (size_t i = 0; i < count; i++) {
        file_path path;
        TRY(path_format(&path, why, "%s/%zu.png", folder, i));
        if (file_read(path.string, LARGEST_PNG_BYTES, &plots[i].png, why) != STATUS_OK ||
            !is_whole_png(&plots[i].png)) {
            return FAIL(why, STATUS_UNAVAILABLE,
                        "gnuplot did not draw \"%.200s\" (--no-plots writes only the tables)",
                        plots[i].title);
        }
    }
    return STATUS_OK;
}

status gnuplot_draw(plot *plots, size_t count, failure *why) {
    if (count == 0) {
        return STATUS_OK;
    }
    file_path folder;
    TRY(folder_create_temporary(&folder, why));
    status outcome = draw_in(folder.string, plots, count, why);
    folder_discard(folder.string);
    return outcome;
}

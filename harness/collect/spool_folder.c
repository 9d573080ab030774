#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/files.h"
#include "collect/collector.h"
#include "collect/spool.h"

static int is_spool(const struct dirent *entry) {
    return isdigit((unsigned char)entry->d_name[0]) &&
           string_ends_with(entry->d_name, SPOOL_SUFFIX);
}

static void free_entries(struct dirent **entries, int count) {
    for (int i = 0; i < count; i++) {
        free(entries[i]);
    }
    free(entries);
}

/* NULL unless it is a plain file: opening a pipe would wait for ever. */
static FILE *open_spool(const char *folder, const char *name) {
    file_path path;
    failure ignored;
    struct stat facts;
    bool plain = path_format(&path, &ignored, "%s/%s", folder, name) == STATUS_OK &&
                 stat(path.string, &facts) == 0 && S_ISREG(facts.st_mode);
    return plain ? fopen(path.string, "rbe") : NULL;
}

status spool_read_all(const char *folder, const spool_options *options, event_trace *trace,
                      spool_summary *summary, failure *why) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_spool, versionsort);
    if (count < 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot read %s: %s", folder, strerror(errno));
    }
    status outcome = STATUS_OK;
    for (int i = 0; i < count && outcome == STATUS_OK; i++) {
        const char *name = entries[i]->d_name;
        char label[64];
        snprintf(label, sizeof label, "process %.*s", (int)strcspn(name, "-."), name);
        FILE *stream = open_spool(folder, name);
        if (stream) {
            outcome = spool_read_stream(stream, label, options, trace, summary, why);
            fclose(stream);
        } else {
            outcome = trace_note_loss(trace, why, "%s could not create its spool", label);
        }
    }
    free_entries(entries, count);
    return outcome;
}

status spool_read_folder(const char *spool_folder, event_trace *trace, failure *why) {
    spool_options everything = {0, SPOOL_FOR_EVER, getenv("CUDA_VISIBLE_DEVICES")};
    spool_summary summary = {0};
    TRY(spool_read_all(spool_folder, &everything, trace, &summary, why));
    if (summary.processes == 0 && trace->losses.count == 0) {
        return trace_note_loss(trace, why, "no process left a spool");
    }
    return STATUS_OK;
}

bool spool_is_whole_until(const char *folder, int64_t time_ns) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_spool, NULL);
    bool whole = count >= 0;
    for (int i = 0; i < count && whole; i++) {
        FILE *stream = open_spool(folder, entries[i]->d_name);
        if (stream) {
            spool_header header;
            whole =
                fread(&header, sizeof header, 1, stream) == 1 && header.whole_until_ns >= time_ns;
            fclose(stream);
        }
    }
    free_entries(entries, count);
    return whole;
}

bool spool_has_process(const char *folder, int process) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_spool, NULL);
    bool found = false;
    for (int i = 0; i < count && !found; i++) {
        found = strtol(entries[i]->d_name, NULL, 10) == process;
    }
    free_entries(entries, count);
    return found;
}

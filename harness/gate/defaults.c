#include "gate/defaults.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/embed.h"

EMBED_TEXT(built_in_claims, "baselines/claims.yml");

/* Names that give the same file can share it, since each rule says what it is for. */
static baseline_path path_named_after(const char *name) {
    char stem[96];
    size_t length = 0;
    for (; *name && length + 1 < sizeof stem; name++) {
        if (isalnum((unsigned char)*name) || *name == '_' || (*name == '.' && length > 0)) {
            stem[length++] = (char)tolower((unsigned char)*name);
        } else if (length > 0 && stem[length - 1] != '-') {
            stem[length++] = '-';
        }
    }
    length -= length > 0 && stem[length - 1] == '-';
    stem[length] = '\0';
    baseline_path path;
    /* claims.yml is the source of the built-in claims. */
    snprintf(path.string, sizeof path.string, "baselines/%s%s.yml", stem,
             length == 0                    ? "workload"
             : string_equal(stem, "claims") ? "-workload"
                                            : "");
    return path;
}

static baseline_path device_file(const run_record *run) {
    bool by_name = run->device_name && !string_equal(run->device_kind, "cpu");
    return path_named_after(by_name ? run->device_name : run->device_kind);
}

baseline_path accepted_file_of(const run_record *run, const view_subject *subject) {
    return subject->suite ? device_file(run) : path_named_after(subject->name);
}

static status remember_file(const char *path, rule_set *set, string_array *files, failure *why) {
    const char *copy = pool_copy(&set->strings, path);
    return copy && ARRAY_APPEND(files, copy) ? STATUS_OK : FAIL_MEMORY(why);
}

static status read_if_present(baseline_path path, rule_set *set, string_array *files,
                              failure *why) {
    for (size_t i = 0; i < files->count; i++) {
        if (string_equal(files->items[i], path.string)) {
            return STATUS_OK;
        }
    }
    /* A file that is there but cannot be read, such as a broken link, is an error. */
    struct stat found;
    if (lstat(path.string, &found) != 0 && (errno == ENOENT || errno == ENOTDIR)) {
        return STATUS_OK;
    }
    TRY(rules_read(path.string, set, why));
    return remember_file(path.string, set, files, why);
}

status default_rules_read(const run_view *view, rule_set *set, string_array *files, failure *why) {
    static const char claims_name[] = "built-in claims.yml";
    bool has_suite = false;
    for (size_t i = 0; i < view->subjects.count; i++) {
        has_suite |= view->subjects.items[i].suite;
    }
    /* `ab` holds one variant from two builds, and claims compare the variants of one. */
    if (has_suite && !string_equal(view->run->source, "ab")) {
        TRY(rules_parse(claims_name, built_in_claims, strlen(built_in_claims), set, why));
        TRY(remember_file(claims_name, set, files, why));
    }
    size_t claims = set->rules.count;
    TRY(read_if_present(device_file(view->run), set, files, why));
    for (size_t i = 0; i < view->subjects.count; i++) {
        TRY(read_if_present(path_named_after(view->subjects.items[i].name), set, files, why));
    }
    for (size_t i = 0; i < set->rules.count; i++) {
        set->rules.items[i].by_default = true;
        set->rules.items[i].claim = i < claims;
    }
    return STATUS_OK;
}

#include "gate/defaults.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "base/embed.h"

EMBED_TEXT(built_in_claims, "baselines/claims.yml");

/* Names that give the same file can share it, since each rule says what it is for. */
static baseline_path path_named_after_part(const char *name, size_t bytes) {
    char stem[96];
    size_t length = 0;
    for (const char *end = name + bytes; name < end && length + 1 < sizeof stem; name++) {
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

static baseline_path path_named_after(const char *name) {
    return path_named_after_part(name, strlen(name));
}

static baseline_path device_file(const run_record *run) {
    bool by_name = run->device_name && !string_equal(run->device_kind, "cpu");
    char name[128];
    snprintf(name, sizeof name, "%s%s",
             by_name && string_equal(run->device_kind, "dry") ? "dry " : "",
             by_name ? run->device_name : run->device_kind);
    return path_named_after(name);
}

baseline_path accepted_file_of(const run_record *run, const view_subject *subject) {
    baseline_path usual = subject->suite ? device_file(run) : path_named_after(subject->name);
    baseline_path other;
    snprintf(other.string, sizeof other.string, "%.*syaml", (int)strlen(usual.string) - 3,
             usual.string);
    return access(usual.string, F_OK) != 0 && access(other.string, F_OK) == 0 ? other : usual;
}

/* People also name a file as the workload is spelled, and end it in .yaml. */
static bool is_wanted(const name_table *wanted, const char *entry) {
    const char *dot = strrchr(entry, '.');
    if (!dot || entry[0] == '.' ||
        (strcasecmp(dot, ".yml") != 0 && strcasecmp(dot, ".yaml") != 0)) {
        return false;
    }
    baseline_path path = path_named_after_part(entry, (size_t)(dot - entry));
    return !string_equal(entry, "claims.yml") &&
           names_find(wanted, path.string, strlen(path.string)) != NO_NAME;
}

static status read_folder(const name_table *wanted, rule_set *set, failure *why) {
    struct dirent **entries = NULL;
    int count = scandir("baselines", &entries, NULL, alphasort);
    status outcome =
        count >= 0 || errno == ENOENT || errno == ENOTDIR
            ? STATUS_OK
            : FAIL(why, STATUS_BAD_INPUT, "cannot list baselines/: %s", strerror(errno));
    for (int i = 0; i < count; i++) {
        if (outcome == STATUS_OK && is_wanted(wanted, entries[i]->d_name)) {
            const char *path = pool_format(&set->strings, "baselines/%s", entries[i]->d_name);
            outcome = path ? rules_read(path, set, why) : FAIL_MEMORY(why);
        }
        free(entries[i]);
    }
    free(entries);
    return outcome;
}

/* A workload's file is read only for that workload, so a rule typed there must find what it names.
 * Workloads whose names give the same file may still share it. */
static bool must_match(const gate_rule *rule, const name_table *workload_files) {
    const char *stem = rule->file + strlen("baselines/");
    baseline_path file = path_named_after_part(stem, (size_t)(strrchr(stem, '.') - stem));
    baseline_path named = path_named_after_part(rule->match, strcspn(rule->match, "/"));
    return !rule->accepted &&
           names_find(workload_files, file.string, strlen(file.string)) != NO_NAME &&
           (!string_equal(file.string, named.string) ||
            rule->match[strcspn(rule->match, "*/")] == '*');
}

status default_rules_read(const run_view *view, rule_set *set, failure *why) {
    bool has_suite = false;
    for (size_t i = 0; i < view->subjects.count; i++) {
        has_suite |= view->subjects.items[i].suite;
    }
    /* `ab` holds one variant from two builds, and claims compare the variants of one. */
    if (has_suite && !string_equal(view->run->source, "ab")) {
        TRY(rules_parse("built-in claims.yml", built_in_claims, strlen(built_in_claims), set, why));
    }
    size_t claims = set->rules.count;
    name_table wanted = {0};
    name_table workload_files = {0};
    baseline_path device = device_file(view->run);
    bool named = names_intern(&wanted, device.string, strlen(device.string)) != NO_NAME;
    for (size_t i = 0; i < view->subjects.count; i++) {
        baseline_path path = path_named_after(view->subjects.items[i].name);
        named &= names_intern(&wanted, path.string, strlen(path.string)) != NO_NAME;
        if (!view->subjects.items[i].suite && !string_equal(path.string, device.string)) {
            named &= names_intern(&workload_files, path.string, strlen(path.string)) != NO_NAME;
        }
    }
    status outcome = named ? read_folder(&wanted, set, why) : FAIL_MEMORY(why);
    for (size_t i = 0; outcome == STATUS_OK && i < set->rules.count; i++) {
        gate_rule *rule = &set->rules.items[i];
        rule->claim = i < claims;
        rule->by_default = rule->claim || !must_match(rule, &workload_files);
    }
    names_free(&wanted);
    names_free(&workload_files);
    return outcome;
}

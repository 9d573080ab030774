#include "import/paths.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/files.h"

static const char *const trace_endings[] = {".gz",    ".json",  ".sqlite",  ".sqlite3", ".nsys-rep",
                                            ".qdrep", ".jsonl", ".hatchet", ".trace",   ".pt"};
enum { FILE_TYPE_ENDINGS = 8 };

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_suggests_trace(const char *path) {
    for (size_t i = 0; i < FILE_TYPE_ENDINGS; i++) {
        if (string_ends_with(path, trace_endings[i])) {
            return true;
        }
    }
    return false;
}

int path_rank(const char *path) {
    const char *at = strcasestr(base_name(path), "rank");
    for (; at; at = strcasestr(at + 1, "rank")) {
        const char *digits = at + strlen("rank");
        digits += *digits == '-' || *digits == '_' || *digits == '.';
        size_t length = strspn(digits, "0123456789");
        if (length > 0 && length <= 6) {
            return (int)strtol(digits, NULL, 10);
        }
    }
    return -1;
}

static status add_file(import_paths *paths, const char *path, bool from_folder, failure *why) {
    import_path file = {pool_copy(&paths->strings, path), from_folder};
    return file.path && ARRAY_APPEND(&paths->files, file) ? STATUS_OK : FAIL_MEMORY(why);
}

/* Nsight Systems leaves its report beside the export. */
static bool has_export(const char *path) {
    file_path export;
    failure ignored;
    struct stat found;
    const char *dot = strrchr(path, '.');
    return (string_ends_with(path, ".nsys-rep") || string_ends_with(path, ".qdrep")) &&
           path_format(&export, &ignored, "%.*s.sqlite", (int)(dot - path), path) == STATUS_OK &&
           stat(export.string, &found) == 0;
}

static status add_entry(import_paths *paths, const char *folder, const char *name, failure *why) {
    file_path path;
    struct stat found;
    TRY(path_format(&path, why, "%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", name));
    bool is_file =
        stat(path.string, &found) == 0 ? S_ISREG(found.st_mode) : path_suggests_trace(name);
    return name[0] != '.' && is_file && !has_export(path.string)
               ? add_file(paths, path.string, true, why)
               : STATUS_OK;
}

static status add_folder(import_paths *paths, const char *folder, failure *why) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", folder, strerror(errno));
    }
    size_t before = paths->files.count;
    status outcome = STATUS_OK;
    for (int i = 0; i < count; i++) {
        outcome =
            outcome == STATUS_OK ? add_entry(paths, folder, entries[i]->d_name, why) : outcome;
        free(entries[i]);
    }
    free(entries);
    TRY(outcome);
    return paths->files.count > before
               ? STATUS_OK
               : FAIL(why, STATUS_BAD_INPUT, "the folder %s has no files", folder);
}

static char *stem_of(import_paths *paths, const char *operand) {
    file_path resolved;
    struct stat found;
    if (string_equal(operand, "-") || stat(operand, &found) != 0 ||
        !(S_ISREG(found.st_mode) || S_ISDIR(found.st_mode))) {
        return pool_copy(&paths->strings, "");
    }
    bool folder = S_ISDIR(found.st_mode) && realpath(operand, resolved.string);
    char *stem = pool_copy(&paths->strings, base_name(folder ? resolved.string : operand));
    for (size_t i = 0; stem && !folder && i < COUNT_OF(trace_endings); i++) {
        if (string_ends_with(stem, trace_endings[i])) {
            stem[strlen(stem) - strlen(trace_endings[i])] = '\0';
        }
    }
    return stem;
}

/* What the operands' names have in common, in whole words. */
static status choose_workload(const string_array *operands, import_paths *paths, failure *why) {
    char *name = stem_of(paths, operands->items[0]);
    for (size_t i = 1; name && i < operands->count; i++) {
        const char *other = stem_of(paths, operands->items[i]);
        size_t length = 0;
        while (other && name[length] && name[length] == other[length]) {
            length++;
        }
        if (name[length] != '\0' || (other && isalnum((unsigned char)other[length]))) {
            while (length > 0 && !strchr("-_.", name[length])) {
                length--;
            }
        }
        name[length] = '\0';
    }
    if (paths->strings.exhausted || !name) {
        return FAIL_MEMORY(why);
    }
    for (char *star = name; (star = strchr(star, '*')) != NULL;) {
        *star = '_';
    }
    paths->workload = *name ? name : "trace";
    return STATUS_OK;
}

/* Also finds a missing file before a long import of the others. */
static status check_files(import_paths *paths, failure *why) {
    struct stat *found = pool_alloc(&paths->strings, paths->files.count, sizeof *found);
    if (!found) {
        return FAIL_MEMORY(why);
    }
    for (size_t i = 0; i < paths->files.count; i++) {
        const char *path = paths->files.items[i].path;
        if (!string_equal(path, "-") && stat(path, &found[i]) != 0) {
            return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (found[earlier].st_dev == found[i].st_dev &&
                found[earlier].st_ino == found[i].st_ino) {
                return FAIL(why, STATUS_BAD_INPUT,
                            "%s and %s are one file, which would count twice",
                            paths->files.items[earlier].path, path);
            }
        }
    }
    return STATUS_OK;
}

status paths_expand(const string_array *operands, import_paths *paths, failure *why) {
    *paths = (import_paths){0};
    for (size_t i = 0; i < operands->count; i++) {
        const char *operand = operands->items[i];
        struct stat found;
        bool folder =
            !string_equal(operand, "-") && stat(operand, &found) == 0 && S_ISDIR(found.st_mode);
        TRY(folder ? add_folder(paths, operand, why) : add_file(paths, operand, false, why));
    }
    TRY(check_files(paths, why));
    return choose_workload(operands, paths, why);
}

void paths_free(import_paths *paths) {
    pool_free(&paths->strings);
    ARRAY_FREE(&paths->files);
}

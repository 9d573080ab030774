#include "ab/revision/paths.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"

const char *path_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    if (length == 0 || strncmp(path, folder, length) != 0) {
        return NULL;
    }
    if (path[length] == '\0' || folder[length - 1] == '/') {
        return path + length;
    }
    return path[length] == '/' ? path + length + 1 : NULL;
}

bool path_within_any(const char *path, const string_array *folders) {
    for (size_t i = 0; i < folders->count; i++) {
        if (path_within(path, folders->items[i])) {
            return true;
        }
    }
    return false;
}

const char *path_last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

file_path path_join(const char *folder, const char *relative) {
    file_path path;
    failure ignored;
    const char *slash = *folder && *relative && !string_ends_with(folder, "/") ? "/" : "";
    if (path_format(&path, &ignored, "%s%s%s", folder, slash, relative) != STATUS_OK) {
        path.string[0] = '\0';
    }
    return path;
}

file_path path_resolve(const char *path) {
    file_path known = path_join(path, "");
    file_path real;
    const char *rest = "";
    while (!realpath(known.string, real.string)) {
        char *slash = strrchr(known.string, '/');
        if (!slash || slash == known.string) {
            return path_join(path, "");
        }
        *slash = '\0';
        rest = path + (slash - known.string) + 1;
    }
    return path_join(real.string, rest);
}

bool path_exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

bool path_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

status folder_list(const char *folder, pool *strings, string_array *names, failure *why) {
    DIR *listing = opendir(folder);
    bool fits = true;
    for (const struct dirent *entry; listing && fits && (entry = readdir(listing));) {
        if (!string_equal(entry->d_name, ".") && !string_equal(entry->d_name, "..")) {
            const char *name = pool_copy(strings, entry->d_name);
            fits = name && ARRAY_APPEND(names, name);
        }
    }
    if (listing) {
        closedir(listing);
    }
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

static int64_t time_by(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* Files are stamped by a clock that moves only every few milliseconds. */
int64_t file_clock_ns(void) {
    int64_t now = time_by(CLOCK_REALTIME);
    for (int waits = 0; waits < 100 && time_by(CLOCK_REALTIME_COARSE) <= now; waits++) {
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_SECOND / 1000}, NULL);
    }
    return now;
}

int64_t file_changed_ns(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? facts.st_ctim.tv_sec * NS_PER_SECOND + facts.st_ctim.tv_nsec
                                   : 0;
}

static FILE *open_regular(const char *path, struct stat *facts) {
    return stat(path, facts) == 0 && S_ISREG(facts->st_mode) ? fopen(path, "rbe") : NULL;
}

static bool streams_are_equal(FILE *a, FILE *b) {
    char from_a[1 << 14];
    char from_b[sizeof from_a];
    size_t length;
    do {
        length = fread(from_a, 1, sizeof from_a, a);
        if (fread(from_b, 1, sizeof from_b, b) != length || memcmp(from_a, from_b, length) != 0) {
            return false;
        }
    } while (length == sizeof from_a);
    return true;
}

bool files_are_equal(const char *a, const char *b) {
    struct stat of_a;
    struct stat of_b;
    FILE *first = open_regular(a, &of_a);
    FILE *second = first ? open_regular(b, &of_b) : NULL;
    bool equal = second && of_a.st_size == of_b.st_size &&
                 ((of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino) ||
                  streams_are_equal(first, second));
    if (first) {
        fclose(first);
    }
    if (second) {
        fclose(second);
    }
    return equal;
}

bool file_is_compiled(const char *path) {
    static const char *const openings[] = {"\177ELF", "!<arch>", "!<thin>", "\x50\xed\x55\xba"};
    struct stat facts;
    char opening[8] = {0};
    FILE *file = open_regular(path, &facts);
    if (!file) {
        return false;
    }
    opening[fread(opening, 1, sizeof opening - 1, file)] = '\0';
    fclose(file);
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (string_starts_with(opening, openings[i])) {
            return true;
        }
    }
    return false;
}

bool file_needs_compiling(const char *path) {
    static const char *const endings[] = {".c",   ".cc", ".cpp", ".cxx", ".h",
                                          ".hpp", ".cu", ".cuh", ".pyx", ".rs"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (string_ends_with(path, endings[i])) {
            return true;
        }
    }
    return false;
}

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

status path_format(file_path *path, failure *why, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = vsnprintf(path->string, sizeof path->string, format, values);
    va_end(values);
    if (length < 0 || (size_t)length >= sizeof path->string) {
        return FAIL(why, STATUS_BAD_INPUT, "the path %.80s... is too long", path->string);
    }
    return STATUS_OK;
}

bool paths_name_one_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return string_equal(a, b) || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                  first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

status path_installed(const char *relative, file_path *path, failure *why) {
    file_path prefix = {{0}};
    /* Not realpath, which fails once a rebuild or an upgrade has replaced the running program. */
    if (readlink("/proc/self/exe", prefix.string, sizeof prefix.string - 1) < 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot find this program: %s", strerror(errno));
    }
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(prefix.string, '/');
        if (slash) {
            *slash = '\0';
        }
    }
    return path_format(path, why, "%s/%s", prefix.string, relative);
}

static status read_all(FILE *file, const char *path, size_t limit_bytes, text *content,
                       failure *why) {
    char block[1 << 16];
    size_t total = 0;
    size_t length;
    do {
        length = fread(block, 1, sizeof block, file);
        total += length;
        if (total > limit_bytes) {
            return FAIL(why, STATUS_BAD_INPUT, "%s is larger than the limit of %zu bytes", path,
                        limit_bytes);
        }
        text_append_bytes(content, block, length);
    } while (length == sizeof block);
    if (ferror(file)) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    }
    return content->exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

status file_read(const char *path, size_t limit_bytes, text *content, failure *why) {
    if (string_equal(path, "-")) {
        return read_all(stdin, "standard input", limit_bytes, content, why);
    }
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    }
    status outcome = read_all(file, path, limit_bytes, content, why);
    fclose(file);
    return outcome;
}

/* Returns 0 or an errno. */
static int write_all(const char *path, int flags, const char *bytes, size_t length) {
    int file = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (file < 0) {
        return errno;
    }
    int error = 0;
    while (length > 0 && error == 0) {
        ssize_t written = write(file, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    if (close(file) != 0 && error == 0) {
        error = errno;
    }
    return error;
}

status file_write(const char *path, const char *bytes, size_t length, failure *why) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int error;
    if (exists && !S_ISREG(old.st_mode)) {
        error = write_all(path, 0, bytes, length);
    } else {
        file_path resolved;
        file_path draft;
        const char *target = realpath(path, resolved.string) ? resolved.string : path;
        TRY(folder_create_parent(target, why));
        TRY(path_format(&draft, why, "%s.%d.part", target, (int)getpid()));
        unlink(draft.string);
        error = write_all(draft.string, O_CREAT | O_EXCL, bytes, length);
        if (error == 0 && exists) {
            chmod(draft.string, old.st_mode & 0777);
        }
        if (error == 0 && rename(draft.string, target) != 0) {
            error = errno;
        }
        if (error != 0) {
            unlink(draft.string);
        }
    }
    if (error != 0) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(error));
    }
    return STATUS_OK;
}

static status create_one(const char *path, failure *why) {
    struct stat found;
    if (mkdir(path, 0777) == 0) {
        return STATUS_OK;
    }
    int error = errno == EEXIST ? ENOTDIR : errno;
    if (stat(path, &found) == 0 && S_ISDIR(found.st_mode)) {
        return STATUS_OK;
    }
    return FAIL(why, STATUS_BAD_INPUT, "cannot create the folder %s: %s", path, strerror(error));
}

status folder_create_parent(const char *path, failure *why) {
    file_path partial;
    TRY(path_format(&partial, why, "%s", path));
    for (char *at = partial.string; *at; at++) {
        if (*at == '/' && at != partial.string) {
            *at = '\0';
            TRY(create_one(partial.string, why));
            *at = '/';
        }
    }
    return STATUS_OK;
}

status folder_create(const char *path, failure *why) {
    TRY(folder_create_parent(path, why));
    return create_one(path, why);
}

status folder_create_temporary(file_path *path, failure *why) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    /* Absolute, since child processes may change their working folder. */
    file_path absolute;
    if (realpath(parent, absolute.string)) {
        TRY(path_format(path, why, "%s/kgate-XXXXXX", absolute.string));
        if (mkdtemp(path->string)) {
            return STATUS_OK;
        }
    }
    return FAIL(why, STATUS_UNAVAILABLE, "cannot create a temporary folder in %s: %s", parent,
                strerror(errno));
}

static int remove_entry(const char *path, const struct stat *entry, int type, struct FTW *walk) {
    (void)entry, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_discard(const char *path) {
    if (*path) {
        nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
}

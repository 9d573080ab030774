/* Logs the files that a process uses. It is given to the loader twice: under LD_PRELOAD it stands
 * in front of libc's calls, and under LD_AUDIT the loader tells it of each library. Wrapping dlopen
 * instead would change where libraries are looked for. It allocates nothing and takes no lock, so
 * it is safe in an allocator's start-up and after fork. */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ab/library/record.h"

static long read_link(const char *link, char *target) {
    long length = syscall(SYS_readlinkat, AT_FDCWD, link, target, PATH_MAX - 1);
    target[length > 0 ? length : 0] = '\0';
    return length;
}

/* `whole` has room for twice PATH_MAX. */
static bool make_absolute(int folder, const char *path, char *whole) {
    whole[0] = '\0';
    if (!path || strlen(path) >= PATH_MAX) {
        return false;
    }
    if (path[0] != '/' && folder == AT_FDCWD) {
        syscall(SYS_getcwd, whole, PATH_MAX);
    } else if (path[0] != '/') {
        char link[32];
        snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
        read_link(link, whole);
    }
    size_t length = strlen(whole);
    if (length > 0 && path[0]) {
        whole[length++] = '/';
    }
    memcpy(whole + length, path, strlen(path) + 1);
    return whole[0] == '/';
}

/* The log is opened each time, since a program may close descriptors that it does not know. */
static void note(char kind, int folder, const char *path) {
    int error = errno;
    const char *log = getenv(FOOTPRINT_LOG_VARIABLE);
    char record[1 + 2 * PATH_MAX];
    record[0] = kind;
    if (log && make_absolute(folder, path, record + 1)) {
        long file = syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (file >= 0) {
            syscall(SYS_write, file, record, strlen(record) + 1);
            syscall(SYS_close, file);
        }
    }
    errno = error;
}

static bool lies_in(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* A checkout holds links to the working tree's large files. To replace one must not touch those. */
static void break_link(int folder, const char *path) {
    int error = errno;
    char whole[2 * PATH_MAX];
    char target[PATH_MAX];
    const char *tree = getenv(REDIRECT_FROM_VARIABLE);
    const char *checkout = getenv(REDIRECT_TO_VARIABLE);
    if (tree && checkout && strcmp(tree, checkout) != 0 && make_absolute(folder, path, whole) &&
        read_link(whole, target) > 0 && lies_in(target, tree) && !lies_in(target, checkout)) {
        *strrchr(whole, '/') = '\0';
        if (realpath(whole, target) && lies_in(target, checkout)) {
            unlinkat(folder, path, 0);
        }
    }
    errno = error;
}

static char kind_of_open(int flags, bool opened) {
    if (!opened || (flags & O_PATH)) {
        return RECORD_LOOKED;
    }
    if ((flags & O_ACCMODE) == O_WRONLY || (flags & (O_TRUNC | O_EXCL))) {
        return RECORD_WROTE;
    }
    return flags & O_DIRECTORY ? RECORD_LISTED : RECORD_READ;
}

static int flags_of_mode(const char *mode) {
    return mode[0] == 'w' ? O_WRONLY | O_TRUNC : mode[0] == 'a' ? O_WRONLY : O_RDONLY;
}

/* Each wrapper gets its symbol from a label, so the headers' own renaming does not reach it. */
#define WRAP(type, name, parameters)                                                               \
    __attribute__((visibility("default"))) type wrap_##name parameters __asm__(#name);             \
    type wrap_##name parameters

#define FIND_NEXT(name)                                                                            \
    static void *found;                                                                            \
    __typeof__(wrap_##name) *next = NULL;                                                          \
    found = found ? found : dlsym(RTLD_NEXT, #name);                                               \
    memcpy(&next, &found, sizeof next)

#define OPEN_BODY(name, folder, flags, arguments, failed)                                          \
    FIND_NEXT(name);                                                                               \
    if ((flags)&O_TRUNC) {                                                                         \
        break_link(folder, path);                                                                  \
    }                                                                                              \
    __typeof__(next arguments) opened = next arguments;                                            \
    note(kind_of_open(flags, opened != (failed)), folder, path);                                   \
    return opened

#define WRAP_OPEN(name, parameters, folder, arguments)                                             \
    WRAP(int, name, parameters) {                                                                  \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        mode_t mode =                                                                              \
            (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;      \
        va_end(rest);                                                                              \
        OPEN_BODY(name, folder, flags, arguments, -1);                                             \
    }

#define WRAP_OPENS(suffix)                                                                         \
    WRAP_OPEN(open##suffix, (const char *path, int flags, ...), AT_FDCWD, (path, flags, mode))     \
    WRAP_OPEN(openat##suffix, (int at, const char *path, int flags, ...), at,                      \
              (at, path, flags, mode))                                                             \
    WRAP(int, __open##suffix##_2, (const char *path, int flags)) {                                 \
        OPEN_BODY(__open##suffix##_2, AT_FDCWD, flags, (path, flags), -1);                         \
    }                                                                                              \
    WRAP(int, __openat##suffix##_2, (int at, const char *path, int flags)) {                       \
        OPEN_BODY(__openat##suffix##_2, at, flags, (at, path, flags), -1);                         \
    }                                                                                              \
    WRAP(FILE *, fopen##suffix, (const char *path, const char *mode)) {                            \
        OPEN_BODY(fopen##suffix, AT_FDCWD, flags_of_mode(mode), (path, mode), NULL);               \
    }

#define WRAP_NOTING(type, name, kind, folder, parameters, arguments)                               \
    WRAP(type, name, parameters) {                                                                 \
        FIND_NEXT(name);                                                                           \
        note(kind, folder, path);                                                                  \
        return next arguments;                                                                     \
    }

#define WRAP_LOOK(name, folder, parameters, arguments)                                             \
    WRAP_NOTING(int, name, RECORD_LOOKED, folder, parameters, arguments)

/* Programs built before glibc 2.33 call the forms that take a version. */
#define WRAP_STATS(suffix)                                                                         \
    WRAP_LOOK(stat##suffix, AT_FDCWD, (const char *path, void *to), (path, to))                    \
    WRAP_LOOK(lstat##suffix, AT_FDCWD, (const char *path, void *to), (path, to))                   \
    WRAP_LOOK(fstatat##suffix, at, (int at, const char *path, void *to, int how),                  \
              (at, path, to, how))                                                                 \
    WRAP_LOOK(__xstat##suffix, AT_FDCWD, (int version, const char *path, void *to),                \
              (version, path, to))                                                                 \
    WRAP_LOOK(__lxstat##suffix, AT_FDCWD, (int version, const char *path, void *to),               \
              (version, path, to))                                                                 \
    WRAP_LOOK(__fxstatat##suffix, at, (int version, int at, const char *path, void *to, int how),  \
              (version, at, path, to, how))

WRAP_OPENS()
WRAP_OPENS(64)
WRAP_STATS()
WRAP_STATS(64)
WRAP_LOOK(statx, at, (int at, const char *path, int how, unsigned mask, void *to),
          (at, path, how, mask, to))
WRAP_LOOK(access, AT_FDCWD, (const char *path, int mode), (path, mode))
WRAP_LOOK(faccessat, at, (int at, const char *path, int mode, int how), (at, path, mode, how))
WRAP_NOTING(DIR *, opendir, RECORD_LISTED, AT_FDCWD, (const char *path), (path))
/* A static program cannot report itself. */
WRAP_NOTING(int, execv, RECORD_RAN, AT_FDCWD, (const char *path, char *const *words), (path, words))
WRAP_NOTING(int, execve, RECORD_RAN, AT_FDCWD,
            (const char *path, char *const *words, char *const *environment),
            (path, words, environment))

WRAP(int, connect, (int socket, const struct sockaddr *address, socklen_t length)) {
    FIND_NEXT(connect);
    int outcome = next(socket, address, length);
    if ((outcome == 0 || errno == EINPROGRESS) &&
        (address->sa_family == AF_INET || address->sa_family == AF_INET6)) {
        note(RECORD_NETWORK, AT_FDCWD, "/");
    }
    return outcome;
}

WRAP(unsigned, la_version, (unsigned version)) {
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

WRAP(const char *, la_objsearch, (const char *name, const uintptr_t *cookie, unsigned flag)) {
    (void)cookie, (void)flag;
    if (strchr(name, '/')) {
        note(RECORD_LOOKED, AT_FDCWD, name);
    }
    return name;
}

WRAP(unsigned, la_objopen, (const struct link_map *map, Lmid_t space, const uintptr_t *cookie)) {
    (void)space, (void)cookie;
    char program[PATH_MAX];
    if (!map->l_name[0] && read_link("/proc/self/exe", program) > 0) {
        note(RECORD_RAN, AT_FDCWD, program);
    } else if (strchr(map->l_name, '/')) {
        note(RECORD_RAN, AT_FDCWD, map->l_name);
    }
    return 0;
}

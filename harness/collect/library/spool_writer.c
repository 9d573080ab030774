#include "collect/library/spool_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/names.h"

enum {
    SMALLEST_GROWTH_BYTES = 128 * 1024,
    LARGEST_GROWTH_BYTES = 2 * 1024 * 1024,
    /* Bounds the memory of a program that gives every range a new name. */
    MOST_NAMES = 64 * 1024,
};

/* No descriptor stays open: the host may close descriptors that it does not know and reuse them. */
typedef struct {
    file_path path;
    spool_header *header;
    unsigned char *window; /* maps the file from window_offset to its end */
    size_t window_offset, written, size;
    name_table names;
    bool stopped;
    bool inherited; /* it is the parent's */
} spool_file;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static file_path spool_folder;
static spool_file file;
static name_table kept_strings;
static atomic_llong reentered;
/* By type: the latest note that holds for the rest of the process's life. */
static struct {
    spool_record record;
    name_id name; /* among the kept strings */
} lasting[SPOOL_END];

static _Thread_local volatile sig_atomic_t inside;
static _Thread_local uint32_t thread_id;

uint32_t spool_thread(void) {
    if (thread_id == 0) {
        thread_id = (uint32_t)syscall(SYS_gettid);
    }
    return thread_id;
}

static void forget_file(void) {
    if (file.header) {
        munmap(file.header, sizeof *file.header);
    }
    if (file.window) {
        munmap(file.window, file.size - file.window_offset);
    }
    names_free(&file.names);
    file = (spool_file){0};
}

/* False in a signal handler that interrupted this thread's own write, which would deadlock. */
static bool enter(void) {
    if (inside) {
        return false;
    }
    inside = 1;
    pthread_mutex_lock(&lock);
    if (file.inherited) {
        forget_file();
    }
    return true;
}

static void leave(void) {
    pthread_mutex_unlock(&lock);
    inside = 0;
}

/* Blocks are allocated before they are mapped, or a full disk would be a SIGBUS in the host, and a
 * file size limit a SIGXFSZ. Returns 0 or an errno, as do the next three. */
static int extend(int descriptor) {
    size_t growth = file.size < SMALLEST_GROWTH_BYTES  ? SMALLEST_GROWTH_BYTES
                    : file.size > LARGEST_GROWTH_BYTES ? LARGEST_GROWTH_BYTES
                                                       : file.size;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && file.size + growth > limit.rlim_cur) {
        return EFBIG;
    }
    int error;
    do {
        error = posix_fallocate(descriptor, (off_t)file.size, (off_t)growth);
    } while (error == EINTR);
    if (error != 0) {
        return error;
    }
    size_t offset = file.written - file.written % (size_t)sysconf(_SC_PAGESIZE);
    void *window = mmap(NULL, file.size + growth - offset, PROT_READ | PROT_WRITE, MAP_SHARED,
                        descriptor, (off_t)offset);
    if (window == MAP_FAILED) {
        return errno;
    }
    if (file.window) {
        munmap(file.window, file.size - file.window_offset);
    }
    file.window = window;
    file.window_offset = offset;
    file.size += growth;
    return 0;
}

static int write_header(int descriptor) {
    void *header =
        mmap(NULL, sizeof *file.header, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (header == MAP_FAILED) {
        return errno;
    }
    file.header = header;
    *file.header = (spool_header){.process = getpid(), .whole_until_ns = SPOOL_FOR_EVER};
    memcpy(file.header->magic, SPOOL_MAGIC, sizeof file.header->magic);
    file.written = sizeof *file.header;
    return 0;
}

static int create(void) {
    int length = snprintf(file.path.string, sizeof file.path.string, "%s/%d-XXXXXX" SPOOL_SUFFIX,
                          spool_folder.string, getpid());
    if (length < 0 || (size_t)length >= sizeof file.path.string) {
        return ENAMETOOLONG;
    }
    int descriptor = mkostemps(file.path.string, sizeof SPOOL_SUFFIX - 1, O_CLOEXEC);
    if (descriptor < 0) {
        int error = errno;
        /* A folder takes no descriptor, and tells the reader that a process went unrecorded. */
        if (mkdir(file.path.string, 0700) != 0 && error != ENOENT) {
            dprintf(STDERR_FILENO, "kgate: warning: process %d is not recorded: %s: %s\n", getpid(),
                    spool_folder.string, strerror(error));
        }
        return error;
    }
    int error = extend(descriptor);
    if (error == 0) {
        error = write_header(descriptor);
    }
    close(descriptor);
    return error;
}

static int reopen_and_extend(void) {
    int descriptor = open(file.path.string, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    int error = extend(descriptor);
    close(descriptor);
    return error;
}

static void stop(int error) {
    file.stopped = true;
    if (file.header) {
        int64_t now_ns = clock_now_ns();
        file.header->error = error;
        if (now_ns < file.header->whole_until_ns) {
            file.header->whole_until_ns = now_ns;
        }
    }
}

static int grow(void) {
    /* open and close are cancellation points, and the lock is held. */
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    int error = file.header ? reopen_and_extend() : create();
    pthread_setcancelstate(cancellation, &cancellation);
    if (error != 0) {
        stop(error);
    }
    return error;
}

static void append(const spool_record *record, const char *string, size_t string_bytes) {
    size_t bytes = sizeof *record + spool_padded(string_bytes);
    if (file.stopped || (file.written + bytes + sizeof *record > file.size && grow() != 0)) {
        return;
    }
    unsigned char *at = file.window + (file.written - file.window_offset);
    memcpy(at + 1, (const unsigned char *)record + 1, sizeof *record - 1);
    if (string_bytes > 0) {
        memcpy(at + sizeof *record, string, string_bytes);
    }
    __atomic_store_n(at, record->type, __ATOMIC_RELEASE);
    file.written += bytes;
}

static uint32_t define(const char *name, size_t bytes) {
    bytes = bytes < SPOOL_LONGEST_NAME ? bytes : SPOOL_LONGEST_NAME;
    size_t first_new = names_limit(&file.names);
    name_id id = names_intern(&file.names, name, bytes);
    if (id == NO_NAME) {
        stop(ENOMEM);
    } else if (id == first_new) {
        append(&(spool_record){SPOOL_NAME, .name = id, .bytes = (int64_t)bytes}, name, bytes);
    }
    return id;
}

static void note_reentries(void) {
    static const char what[] = "NVTX calls were made in signal handlers at a bad moment";
    int64_t now_ns = clock_now_ns();
    spool_record loss = {SPOOL_LOSS, .name = define(what, sizeof what - 1), .start_ns = now_ns,
                         .end_ns = now_ns, .bytes = atomic_exchange(&reentered, 0)};
    append(&loss, NULL, 0);
}

static bool is_lasting(const spool_record *record) {
    switch (record->type) {
    case SPOOL_CUPTI:
    case SPOOL_VISIBLE_DEVICES:
    case SPOOL_DEVICE_NAME:
    case SPOOL_SEES:
    case SPOOL_DRY:
        return true;
    default:
        return record->type == SPOOL_LOSS && record->start_ns == 0 &&
               record->end_ns == SPOOL_FOR_EVER;
    }
}

static void keep_lasting(spool_record record, const char *name, size_t name_bytes) {
    record.bytes |= record.type == SPOOL_SEES ? lasting[SPOOL_SEES].record.bytes : 0;
    lasting[record.type].record = record;
    lasting[record.type].name = name ? names_intern(&kept_strings, name, name_bytes) : NO_NAME;
}

static void repeat_lasting(spool_type type) {
    spool_record record = lasting[type].record;
    const char *name = names_string(&kept_strings, lasting[type].name);
    if (record.type != SPOOL_NOTHING) {
        record.name = lasting[type].name != NO_NAME ? define(name, strlen(name)) : NO_NAME;
        append(&record, NULL, 0);
    }
}

static void write_record(spool_record record, const char *name, size_t name_bytes,
                         const char *detail) {
    if (!enter()) {
        reentered++;
        return;
    }
    int saved_errno = errno;
    if (spool_folder.string[0] && !file.stopped) {
        if (names_limit(&file.names) > MOST_NAMES) {
            names_free(&file.names);
        }
        /* A forked child still has its parent's observer. */
        if (!file.header) {
            repeat_lasting(SPOOL_SEES);
        }
        if (is_lasting(&record)) {
            keep_lasting(record, name, name_bytes);
        }
        if (detail) {
            record.type = SPOOL_DETAILED_EVENT;
            record.bytes = define(detail, strlen(detail));
        }
        record.name = name ? define(name, name_bytes) : NO_NAME;
        append(&record, NULL, 0);
        if (atomic_load_explicit(&reentered, memory_order_relaxed) > 0) {
            note_reentries();
        }
    }
    errno = saved_errno;
    leave();
}

void spool_write(spool_record record, const char *name, size_t name_bytes) {
    write_record(record, name, name_bytes, NULL);
}

void spool_write_detailed(spool_record record, const char *name, const char *detail) {
    write_record(record, name, strlen(name), detail);
}

void spool_note(spool_type type, const char *string) {
    spool_write((spool_record){(uint8_t)type}, string, string ? strlen(string) : 0);
}

void spool_note_loss(int64_t count, const char *what, int64_t from_ns, int64_t until_ns) {
    spool_write((spool_record){SPOOL_LOSS, .start_ns = from_ns, .end_ns = until_ns, .bytes = count},
                what, strlen(what));
}

void spool_begin_range(uint64_t key, const char *name, size_t name_bytes) {
    spool_write((spool_record){SPOOL_RANGE_BEGIN, .thread = spool_thread(),
                               .start_ns = clock_now_ns(), .correlation = key},
                name, name_bytes);
}

void spool_end_range(uint64_t key) {
    spool_write((spool_record){SPOOL_RANGE_END, .end_ns = clock_now_ns(), .correlation = key}, NULL,
                0);
}

void spool_set_whole_until(int64_t time_ns) {
    if (enter()) {
        if (file.header && !file.stopped) {
            __atomic_store_n(&file.header->whole_until_ns, time_ns, __ATOMIC_RELEASE);
        }
        leave();
    }
}

int64_t spool_mark(char *path, size_t capacity) {
    int64_t offset = -1;
    if (!enter()) {
        return offset;
    }
    if (spool_folder.string[0] && !file.stopped && (file.header || grow() == 0)) {
        offset = (int64_t)file.written;
        snprintf(path, capacity, "%s", file.path.string);
        names_free(&file.names);
        for (spool_type type = SPOOL_NOTHING; type < SPOOL_END; type++) {
            repeat_lasting(type);
        }
    }
    leave();
    return offset;
}

void spool_end(void) {
    if (enter()) {
        if (file.header) {
            append(&(spool_record){SPOOL_END}, NULL, 0);
        }
        leave();
    }
}

const char *spool_keep_string(const char *string) {
    if (!enter()) {
        return NULL;
    }
    name_id id = names_intern(&kept_strings, string, strlen(string));
    const char *kept = id == NO_NAME ? NULL : names_string(&kept_strings, id);
    leave();
    return kept;
}

/* No lock is taken before a fork and nothing is freed in this handler: either could deadlock with
 * another library's handlers. What a thread was in the middle of changing is abandoned. */
static void after_fork_in_child(void) {
    thread_id = 0;
    if (inside) {
        file.stopped = true;
    } else if (pthread_mutex_trylock(&lock) != 0) {
        file = (spool_file){0};
        kept_strings = (name_table){0};
        for (size_t i = 0; i < COUNT_OF(lasting); i++) {
            lasting[i].name = NO_NAME;
        }
    }
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    file.inherited = true;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

status spool_open(const char *folder, failure *why) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    int saved_errno = errno;
    int error = EDEADLK;
    if (enter()) {
        forget_file();
        /* The host may change its working folder. */
        error = realpath(folder, spool_folder.string) ? grow() : errno;
        if (error != 0) {
            stop(error);
        }
        leave();
    }
    errno = saved_errno;
    return error == 0 ? STATUS_OK
                      : FAIL(why, STATUS_UNAVAILABLE, "cannot write a spool in %s: %s", folder,
                             strerror(error));
}

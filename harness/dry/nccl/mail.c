/* Small messages between the ranks of one machine. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "collect/spool_format.h"
#include "dry/nccl/nccl.h"

/* As long as PyTorch waits for a collective. */
#define PATIENCE_NS 600000000000
enum { FIRST_PAUSE_NS = 50000, LONGEST_PAUSE_NS = 20000000 };

typedef struct {
    char string[NCCL_UNIQUE_ID_BYTES + 96];
} message_path;

static bool name_job(job_id *job, const char *folder, uint64_t token) {
    *job = (job_id){0};
    return folder && snprintf(job->prefix, sizeof job->prefix, "%s/nccl-%" PRIx64, folder, token) <
                         (int)sizeof job->prefix;
}

/* In the spool's folder, what a crash leaves is removed with the rest. */
int mail_create_job(job_id *job) {
    uint64_t token;
    bool named =
        getrandom(&token, sizeof token, 0) == sizeof token &&
        (name_job(job, getenv(SPOOL_FOLDER_VARIABLE), token) || name_job(job, P_tmpdir, token));
    return named ? ncclSuccess : ncclSystemError;
}

static message_path path_of(const communicator *comm, message_lane lane, int from, int to,
                            uint64_t number, const char *suffix) {
    message_path path;
    snprintf(path.string, sizeof path.string, "%.*s-%" PRIx64 "-%d-%d-%d-%" PRIu64 "%s",
             NCCL_UNIQUE_ID_BYTES, comm->job.prefix, comm->context, (int)lane, from, to, number,
             suffix);
    return path;
}

int mail_send(communicator *comm, message_lane lane, int to, const void *data, size_t bytes) {
    uint64_t number = comm->peers[to].sent[lane]++;
    message_path draft = path_of(comm, lane, comm->rank, to, number, ".draft");
    message_path path = path_of(comm, lane, comm->rank, to, number, "");
    int file = open(draft.string, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = file >= 0 && write(file, data, bytes) == (ssize_t)bytes;
    if (file >= 0) {
        close(file);
    }
    return written && rename(draft.string, path.string) == 0 ? ncclSuccess : ncclSystemError;
}

static int open_when_there(const char *path) {
    struct timespec pause = {.tv_nsec = FIRST_PAUSE_NS};
    for (int64_t waited_ns = 0; waited_ns < PATIENCE_NS; waited_ns += pause.tv_nsec) {
        int file = open(path, O_RDONLY | O_CLOEXEC);
        if (file >= 0 || errno != ENOENT) {
            return file;
        }
        nanosleep(&pause, NULL);
        pause.tv_nsec += pause.tv_nsec < LONGEST_PAUSE_NS ? pause.tv_nsec / 2 : 0;
    }
    return -1;
}

int mail_receive(communicator *comm, message_lane lane, int from, void *data, size_t bytes) {
    message_path path =
        path_of(comm, lane, from, comm->rank, comm->peers[from].received[lane]++, "");
    int file = open_when_there(path.string);
    if (file < 0) {
        dry_unmodelled("an NCCL call with a rank that is on another machine, or never answers");
        return ncclRemoteError;
    }
    char more;
    bool agrees = read(file, data, bytes) == (ssize_t)bytes && read(file, &more, 1) == 0;
    close(file);
    unlink(path.string);
    return agrees ? ncclSuccess : ncclInvalidUsage;
}

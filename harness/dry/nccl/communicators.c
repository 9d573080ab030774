/* Making, dividing and describing communicators. */
#include <stdlib.h>

#include "dry/nccl/nccl.h"

int cudaMalloc(void **address, size_t bytes);
int cudaFree(void *address);

static int create(communicator **made, const job_id *job, int rank, int ranks) {
    if (!made || rank < 0 || rank >= ranks) {
        return ncclInvalidArgument;
    }
    *made = calloc(1, sizeof **made + (size_t)ranks * sizeof(peer_counts));
    if (!*made) {
        return ncclSystemError;
    }
    **made =
        (communicator){.job = *job, .rank = rank, .ranks = ranks, .device = dry_current_device()};
    return ncclSuccess;
}

DRY_EXPORT int ncclGetUniqueId(job_id *job) {
    return job ? mail_create_job(job) : ncclInvalidArgument;
}

DRY_EXPORT int ncclCommInitRank(communicator **made, int ranks, job_id job, int rank) {
    return create(made, &job, rank, ranks);
}

DRY_EXPORT int ncclCommInitRankConfig(communicator **made, int ranks, job_id job, int rank) {
    return create(made, &job, rank, ranks);
}

DRY_EXPORT int ncclCommInitRankScalable(communicator **made, int ranks, int rank, int job_count,
                                        const job_id *jobs) {
    return job_count > 0 ? create(made, jobs, rank, ranks) : ncclInvalidArgument;
}

DRY_EXPORT int ncclCommInitAll(communicator **made, int ranks, const int *devices) {
    job_id job;
    int outcome = mail_create_job(&job);
    for (int rank = 0; outcome == ncclSuccess && rank < ranks; rank++) {
        outcome = create(&made[rank], &job, rank, ranks);
        if (outcome == ncclSuccess) {
            made[rank]->device = devices ? devices[rank] : rank;
        }
    }
    return outcome;
}

DRY_EXPORT int ncclCommSplit(communicator *parent, int color, int key, communicator **made) {
    if (!parent || !made) {
        return ncclInvalidArgument;
    }
    struct {
        int color, key;
    } mine = {color, key}, theirs = mine;
    int outcome = ncclSuccess;
    for (int peer = 0; outcome == ncclSuccess && peer < parent->ranks; peer++) {
        outcome = mail_send(parent, LANE_COLLECTIVE, peer, &mine, sizeof mine);
    }
    int rank = 0;
    int ranks = 0;
    for (int peer = 0; outcome == ncclSuccess && peer < parent->ranks; peer++) {
        outcome = mail_receive(parent, LANE_COLLECTIVE, peer, &theirs, sizeof theirs);
        bool earlier = theirs.key < key || (theirs.key == key && peer < parent->rank);
        ranks += theirs.color == color;
        rank += theirs.color == color && earlier;
    }
    *made = NULL;
    parent->splits++;
    if (outcome == ncclSuccess && color != NCCL_SPLIT_NOCOLOR) {
        outcome = create(made, &parent->job, rank, ranks);
    }
    if (*made) {
        const uint64_t scatter = 0x9e3779b97f4a7c15;
        (*made)->context = (parent->context * scatter + parent->splits) * scatter + (unsigned)color;
        (*made)->device = parent->device;
    }
    return outcome;
}

DRY_EXPORT int ncclCommDestroy(communicator *gone) {
    free(gone);
    return ncclSuccess;
}

/* Another thread may still be waiting in a call, so the communicator stays. */
DRY_EXPORT int ncclCommAbort(void) {
    return ncclSuccess;
}

#define QUERY(function, answer)                                                                    \
    DRY_EXPORT int function(const communicator *comm, int *value) {                                \
        if (!comm || !value) {                                                                     \
            return ncclInvalidArgument;                                                            \
        }                                                                                          \
        *value = answer;                                                                           \
        return ncclSuccess;                                                                        \
    }

QUERY(ncclCommCount, comm->ranks)
QUERY(ncclCommUserRank, comm->rank)
QUERY(ncclCommCuDevice, comm->device)
QUERY(ncclCommGetAsyncError, ncclSuccess)

DRY_EXPORT const char *ncclGetLastError(void) {
    return "";
}

DRY_EXPORT int ncclCommRegister(const communicator *comm, void *buffer, size_t bytes,
                                void **handle) {
    *handle = buffer;
    return comm ? ncclSuccess : ncclInvalidArgument;
}

DRY_EXPORT int ncclCommWindowRegister(const communicator *comm, void *buffer, size_t bytes,
                                      void **window) {
    return ncclCommRegister(comm, buffer, bytes, window);
}

#define WITHOUT_EFFECT(function)                                                                   \
    DRY_EXPORT int function(const communicator *comm) {                                            \
        return comm ? ncclSuccess : ncclInvalidArgument;                                           \
    }

WITHOUT_EFFECT(ncclCommFinalize)
WITHOUT_EFFECT(ncclCommDeregister)
WITHOUT_EFFECT(ncclCommWindowDeregister)

DRY_EXPORT int ncclRedOpCreatePreMulSum(int *operation) {
    *operation = ncclNumOps;
    return ncclSuccess;
}

DRY_EXPORT int ncclRedOpDestroy(int operation, const communicator *comm) {
    return comm ? ncclSuccess : ncclInvalidArgument;
}

DRY_EXPORT int ncclMemAlloc(void **address, size_t bytes) {
    return cudaMalloc(address, bytes) == 0 ? ncclSuccess : ncclUnhandledCudaError;
}

DRY_EXPORT int ncclMemFree(void *address) {
    return cudaFree(address) == 0 ? ncclSuccess : ncclUnhandledCudaError;
}

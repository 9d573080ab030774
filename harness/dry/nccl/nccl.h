/* What the parts of the stand-in for NCCL share. Constants have NVIDIA's names and values.
 *
 * A function here declares its parameters as far as the last one that it reads. A test holds the
 * constants and the parameters to the real header. */
#ifndef KGATE_DRY_NCCL_NCCL_H
#define KGATE_DRY_NCCL_NCCL_H

#include "dry/core/library.h"

enum {
    ncclSuccess = 0,
    ncclUnhandledCudaError = 1,
    ncclSystemError = 2,
    ncclInvalidArgument = 4,
    ncclInvalidUsage = 5,
    ncclRemoteError = 6,
    ncclSum = 0,
    ncclProd = 1,
    ncclMax = 2,
    ncclMin = 3,
    ncclNumOps = 5,
    ncclInt8 = 0,
    ncclUint8 = 1,
    ncclInt32 = 2,
    ncclUint32 = 3,
    ncclInt64 = 4,
    ncclUint64 = 5,
    ncclNumTypes = 12,
    NCCL_UNIQUE_ID_BYTES = 128,
    NCCL_SPLIT_NOCOLOR = -1,
};

/* The start of the paths of a job's messages. */
typedef struct {
    char prefix[NCCL_UNIQUE_ID_BYTES];
} job_id;

/* Ranks need not agree on the order of a collective and a send, so each has a lane. */
typedef enum { LANE_COLLECTIVE, LANE_DIRECT, LANES } message_lane;

typedef struct {
    uint64_t sent[LANES], received[LANES];
} peer_counts;

typedef struct {
    job_id job;
    uint64_t context, splits; /* tell this from the job's other communicators */
    int rank, ranks, device;
    peer_counts peers[]; /* one for each rank */
} communicator;

/* These give NCCL's status. A message is a file, which its receiver removes. Sending never waits;
 * receiving waits for the next message from that rank. */
int mail_create_job(job_id *job);
int mail_send(communicator *comm, message_lane lane, int to, const void *data, size_t bytes);
int mail_receive(communicator *comm, message_lane lane, int from, void *data, size_t bytes);

#endif

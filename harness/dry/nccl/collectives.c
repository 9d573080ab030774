/* Each call is one kernel, whose bytes are those of the larger of a rank's two buffers.
 *
 * Ranks exchange only what programs steer by: small messages of integers, which are sizes and
 * pickled objects, and single numbers, which serve as barriers. Only integers are combined. The
 * rest of a result is left as it was. */
#include "base/array.h"
#include "dry/nccl/nccl.h"

enum { MOST_CARRIED_BYTES = 1 << 20, EVERY_RANK = -1, NO_RANK = -2, COPY = -1 };

static const size_t type_bytes[ncclNumTypes] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};

/* Who is at one end of a call, and whether its buffer has a piece for each rank. */
typedef struct {
    int rank;
    bool in_pieces;
} call_end;

typedef struct {
    const char *name;
    communicator *comm;
    void *stream;
    const char *from;
    char *to;
    size_t count; /* of one piece */
    int type, operation;
    call_end senders, receivers;
    message_lane lane;
} nccl_call;

static _Thread_local int group_depth;
static _Thread_local ARRAY(nccl_call) unfinished;

static bool includes(call_end end, int rank) {
    return end.rank == EVERY_RANK || end.rank == rank;
}

#define COMBINER(name, integer)                                                                    \
    static void name(const nccl_call *call, const void *piece) {                                   \
        for (size_t i = 0; i < call->count; i++) {                                                 \
            integer a = ((integer *)call->to)[i];                                                  \
            integer b = ((const integer *)piece)[i];                                               \
            integer extreme = (call->operation == ncclMax) == (a > b) ? a : b;                     \
            uint64_t total = call->operation == ncclSum ? (uint64_t)a + (uint64_t)b                \
                                                        : (uint64_t)a * (uint64_t)b;               \
            ((integer *)call->to)[i] = call->operation <= ncclProd ? (integer)total : extreme;     \
        }                                                                                          \
    }

/* NOLINTBEGIN(bugprone-signed-char-misuse): these are numbers, not characters. */
COMBINER(combine_int8, int8_t)
/* NOLINTEND(bugprone-signed-char-misuse) */
COMBINER(combine_uint8, uint8_t)
COMBINER(combine_int32, int32_t)
COMBINER(combine_uint32, uint32_t)
COMBINER(combine_int64, int64_t)
COMBINER(combine_uint64, uint64_t)

static void (*const combiners[])(const nccl_call *, const void *) = {
    [ncclInt8] = combine_int8,     [ncclUint8] = combine_uint8, [ncclInt32] = combine_int32,
    [ncclUint32] = combine_uint32, [ncclInt64] = combine_int64, [ncclUint64] = combine_uint64};

static int finish(const nccl_call *call) {
    size_t bytes = call->count * type_bytes[call->type];
    bool integers = call->type <= ncclUint64;
    bool combines = integers && call->operation >= ncclSum && call->operation <= ncclMin;
    void *piece = malloc(bytes);
    int outcome = piece ? ncclSuccess : ncclSystemError;
    for (int peer = 0; outcome == ncclSuccess && peer < call->comm->ranks; peer++) {
        if (!includes(call->senders, peer)) {
            continue;
        }
        outcome = mail_receive(call->comm, call->lane, peer, piece, bytes);
        if (outcome == ncclSuccess && combines && peer > 0) {
            combiners[call->type](call, piece);
        } else if (outcome == ncclSuccess && (combines || call->operation == COPY)) {
            memcpy(call->to + (call->receivers.in_pieces ? (size_t)peer * bytes : 0), piece, bytes);
        }
    }
    free(piece);
    return outcome;
}

static int carry(const nccl_call *call, size_t bytes) {
    communicator *comm = call->comm;
    int outcome = ncclSuccess;
    for (int peer = 0; outcome == ncclSuccess && peer < comm->ranks; peer++) {
        if (call->from && includes(call->senders, comm->rank) && includes(call->receivers, peer)) {
            size_t offset = call->senders.in_pieces ? (size_t)peer * bytes : 0;
            outcome = mail_send(comm, call->lane, peer, call->from + offset, bytes);
        }
    }
    if (outcome != ncclSuccess || !call->to || !includes(call->receivers, comm->rank)) {
        return outcome;
    }
    if (group_depth == 0) {
        return finish(call);
    }
    return ARRAY_APPEND(&unfinished, *call) ? ncclSuccess : ncclSystemError;
}

static int issue(const nccl_call *call) {
    const communicator *comm = call->comm;
    if (!comm || call->type < 0 || call->type >= ncclNumTypes || call->senders.rank < EVERY_RANK ||
        call->senders.rank >= comm->ranks || call->receivers.rank < EVERY_RANK ||
        call->receivers.rank >= comm->ranks) {
        return ncclInvalidArgument;
    }
    size_t bytes = call->count * type_bytes[call->type];
    if (bytes == 0) {
        return ncclSuccess;
    }
    int64_t pieces = call->senders.in_pieces || call->receivers.in_pieces ? comm->ranks : 1;
    dry_library_call(call->stream, call->name, EVENT_COLLECTIVE, pieces * (int64_t)bytes);
    bool steers = call->type <= ncclUint64 ? bytes <= MOST_CARRIED_BYTES : call->count == 1;
    return steers && !dry_is_capturing(call->stream) ? carry(call, bytes) : ncclSuccess;
}

DRY_EXPORT int ncclGroupStart(void) {
    group_depth++;
    return ncclSuccess;
}

DRY_EXPORT int ncclGroupEnd(void) {
    if (group_depth == 0) {
        return ncclInvalidUsage;
    }
    int outcome = ncclSuccess;
    if (--group_depth == 0) {
        for (size_t i = 0; outcome == ncclSuccess && i < unfinished.count; i++) {
            outcome = finish(&unfinished.items[i]);
        }
        ARRAY_FREE(&unfinished);
    }
    return outcome;
}

#define BUFFERS const void *from, void *to, size_t count, int type
#define PLACE communicator *comm, void *stream
#define ISSUE(...) issue(&(nccl_call){__func__, comm, stream, from, to, count, type, __VA_ARGS__})

static const call_end everyone = {EVERY_RANK};
static const call_end everyone_in_pieces = {EVERY_RANK, true};

static call_end only(int rank, bool in_pieces) {
    return (call_end){rank < 0 ? NO_RANK : rank, in_pieces};
}

DRY_EXPORT int ncclAllReduce(BUFFERS, int operation, PLACE) {
    return ISSUE(operation, everyone, everyone);
}

DRY_EXPORT int ncclReduce(BUFFERS, int operation, int root, PLACE) {
    return ISSUE(operation, everyone, only(root, false));
}

DRY_EXPORT int ncclReduceScatter(BUFFERS, int operation, PLACE) {
    return ISSUE(operation, everyone_in_pieces, everyone);
}

DRY_EXPORT int ncclAllGather(BUFFERS, PLACE) {
    return ISSUE(COPY, everyone, everyone_in_pieces);
}

DRY_EXPORT int ncclAlltoAll(BUFFERS, PLACE) {
    return ISSUE(COPY, everyone_in_pieces, everyone_in_pieces);
}

DRY_EXPORT int ncclGather(BUFFERS, int root, PLACE) {
    return ISSUE(COPY, everyone, only(root, true));
}

DRY_EXPORT int ncclScatter(BUFFERS, int root, PLACE) {
    return ISSUE(COPY, only(root, true), everyone);
}

DRY_EXPORT int ncclBroadcast(BUFFERS, int root, PLACE) {
    return ISSUE(COPY, only(root, false), everyone);
}

DRY_EXPORT int ncclBcast(void *to, size_t count, int type, int root, PLACE) {
    const void *from = to;
    return ISSUE(COPY, only(root, false), everyone);
}

DRY_EXPORT int ncclSend(const void *from, size_t count, int type, int peer, PLACE) {
    void *to = NULL;
    return ISSUE(COPY, everyone, only(peer, false), LANE_DIRECT);
}

DRY_EXPORT int ncclRecv(void *to, size_t count, int type, int peer, PLACE) {
    const void *from = NULL;
    return ISSUE(COPY, only(peer, false), everyone, LANE_DIRECT);
}

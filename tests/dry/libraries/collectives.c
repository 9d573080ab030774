/* Four processes, as the ranks of one job. */
#include <nccl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

enum { RANKS = 4, LARGE = 1 << 20 };

static int *on_device;

static void upload(const int *values, size_t count) {
    OK(cudaMemcpy(on_device, values, count * sizeof *values, cudaMemcpyHostToDevice));
}

static int download(int index) {
    int value;
    OK(cudaMemcpy(&value, on_device + index, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static void exchange_integers(ncclComm_t comm, int rank) {
    upload((int[]){rank + 1, -rank}, 2);
    OK(ncclAllReduce(on_device, on_device, 2, ncclInt32, ncclSum, comm, NULL));
    REQUIRE(download(0) == 10 && download(1) == -6);
    upload((int[]){rank - 2}, 1);
    OK(ncclAllReduce(on_device, on_device + 1, 1, ncclInt32, ncclMin, comm, NULL));
    OK(ncclAllGather(on_device, on_device + 2, 1, ncclInt32, comm, NULL));
    OK(ncclBcast(on_device, 1, ncclInt32, 3, comm, NULL));
    REQUIRE(download(0) == 1 && download(1) == -2 && download(2) == -2 && download(5) == 1);
    upload((int[]){0, rank, 2 * rank, 3 * rank}, RANKS);
    OK(ncclReduceScatter(on_device, on_device + RANKS, 1, ncclInt32, ncclMax, comm, NULL));
    REQUIRE(download(RANKS) == 3 * rank);
    OK(ncclGroupStart());
    OK(ncclRecv(on_device, 1, ncclInt32, (rank + 1) % RANKS, comm, NULL));
    OK(ncclSend(on_device + 1, 1, ncclInt32, (rank + RANKS - 1) % RANKS, comm, NULL));
    OK(ncclGroupEnd());
    REQUIRE(download(0) == (rank + 1) % RANKS);
    REQUIRE(ncclBcast(on_device, 1, ncclInt32, RANKS, comm, NULL) == ncclInvalidArgument);
}

static void take_part(ncclUniqueId job, int rank) {
    ncclComm_t comm, pair;
    OK(cudaSetDevice(rank));
    on_device = device_memory((size_t)RANKS * LARGE * sizeof(float));
    OK(ncclCommInitRank(&comm, RANKS, job, rank));
    RANGE("reduce", ncclAllReduce(on_device, on_device, LARGE, ncclBfloat16, ncclSum, comm, NULL));
    RANGE("gather", ncclAllGather(on_device, on_device, LARGE, ncclFloat, comm, NULL));
    exchange_integers(comm, rank);
    int place;
    OK(ncclCommSplit(comm, rank % 2, -rank, &pair, NULL));
    OK(ncclCommUserRank(pair, &place));
    REQUIRE(place == (rank < 2));
    RANGE("pair", ncclReduceScatter(on_device, on_device, LARGE, ncclFloat, ncclSum, pair, NULL));
    OK(ncclCommDestroy(pair));
    OK(ncclCommDestroy(comm));
}

int main(void) {
    ncclUniqueId job;
    OK(ncclGetUniqueId(&job));
    for (int rank = 0; rank < RANKS; rank++) {
        if (fork() == 0) {
            alarm(60);
            take_part(job, rank);
            return 0;
        }
    }
    for (int ending; wait(&ending) > 0;) {
        REQUIRE(ending == 0);
    }
    return 0;
}

/* How a test, or the double of the CUDA runtime, gives records to the CUPTI double. Link with
 * $(CUPTI_DOUBLE), whose soname is libcupti.so.13, so that the collector finds it already loaded.
 * Everything is thread-safe, and records nothing until the collector has enabled its kind.
 *
 * A breach of CUPTI's rules prints "CUPTI double: ..." and aborts. $CUPTI_DOUBLE holds switches,
 * separated by commas:
 *     taken          another profiler has subscribed
 *     drop=N         drop every N-th record
 *     refuse=KIND    fail to enable that activity kind
 *     fatal=N        fail fatally at the N-th record
 *     version=N      report that API version
 *     no-clock       refuse the collector's clock, and stamp with CLOCK_REALTIME
 *     keeps-spare    leave each ordinary flush with an empty buffer, which the next does not return
 *     renews-spare   likewise, but the next returns it and takes another
 */
#ifndef KGATE_TESTS_DOUBLES_CUPTI_FEED_H
#define KGATE_TESTS_DOUBLES_CUPTI_FEED_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t correlation, callback_id;
    bool driver;
    uint64_t start_ns;
} cupti_feed_call;

/* What the driver does as it starts: calls InitializeInjection of $CUDA_INJECTION64_PATH, if that
 * is set, and reports the device. Only the first call of a process does anything. */
void cupti_feed_initialize(void);

/* Around one API call, such as "cudaLaunchKernel" or "cuLaunchKernel". */
cupti_feed_call cupti_feed_begin(const char *name);
void cupti_feed_end(cupti_feed_call call);

/* The device of the work that follows, from any thread. At first 0. */
void cupti_feed_set_device(uint32_t device);

/* Device work of a call, from its start until now. As on a GPU, each record stays unfinished, and
 * holds its buffer back from an ordinary flush, until cupti_feed_wait(). */
void cupti_feed_kernel(cupti_feed_call call, uint32_t stream, const char *name);
void cupti_feed_memset(cupti_feed_call call, uint32_t stream, uint64_t bytes);

typedef enum { CUPTI_FEED_PAGEABLE = 1, CUPTI_FEED_PINNED, CUPTI_FEED_DEVICE } cupti_feed_memory;
void cupti_feed_copy(cupti_feed_call call, uint32_t stream, cupti_feed_memory from,
                     cupti_feed_memory to, uint64_t bytes);

/* The host has waited for the device: all its work so far is finished. */
void cupti_feed_wait(void);

#endif

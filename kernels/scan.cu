#include "kgate_kernel.h"

#include "elementwise.h"
#include "scan.h"

#define SCAN_WARPS (SCAN_THREADS / KG_WARP_SIZE)

/* A thread's place in the one block. */
typedef struct {
    uint32_t index, count;
    uint32_t *warp_totals;
} scan_thread;

#define SCAN_THREAD(name)                                                                          \
    KG_SHARED(uint32_t, warp_totals, SCAN_WARPS);                                                  \
    const scan_thread name = {threadIdx.x, blockDim.x, warp_totals}

typedef struct {
    uint32_t values[SCAN_ITEMS];
    uint32_t sum;
} scan_items;

typedef struct {
    uint32_t before, total;
} block_prefix;

/* Values beyond the end read as 0. */
KG_DEVICE scan_items load_items(scan_args args, uint32_t first) {
    scan_items items;
    if (args.in_dtype == KG_U8 && first + SCAN_ITEMS <= args.count &&
        (uintptr_t)args.in % sizeof(kg_vector) == 0) {
        kg_vector flags = kg_load_vector((const uint8_t *)args.in + first);
        KG_UNROLL
        for (int i = 0; i < SCAN_ITEMS; i++) {
            items.values[i] = flags.u8[i];
        }
    } else {
        KG_UNROLL
        for (uint32_t i = 0; i < SCAN_ITEMS; i++) {
            bool inside = first + i < args.count;
            items.values[i] =
                inside ? (uint32_t)load_integer(args.in, args.in_dtype, first + i) : 0;
        }
    }
    items.sum = 0;
    KG_UNROLL
    for (int i = 0; i < SCAN_ITEMS; i++) {
        items.sum += items.values[i];
    }
    return items;
}

/* The sum of the earlier threads' values, and of all. */
KG_DEVICE block_prefix scan_block(scan_thread thread, uint32_t value) {
    uint32_t lane = thread.index % KG_WARP_SIZE, warp = thread.index / KG_WARP_SIZE;
    uint32_t through = value;
    KG_UNROLL
    for (uint32_t reach = 1; reach < KG_WARP_SIZE; reach *= 2) {
        uint32_t earlier = kg_shuffle_bits(through, (int)((lane - reach) % KG_WARP_SIZE));
        through += lane >= reach ? earlier : 0;
    }
    if (lane == KG_WARP_SIZE - 1) {
        thread.warp_totals[warp] = through;
    }
    kg_sync_threads();
    block_prefix prefix = {through - value, 0};
    for (uint32_t other = 0; other < thread.count / KG_WARP_SIZE; other++) {
        prefix.before += other < warp ? thread.warp_totals[other] : 0;
        prefix.total += thread.warp_totals[other];
    }
    /* The next call overwrites the totals. */
    kg_sync_threads();
    return prefix;
}

KG_DEVICE uint32_t sum_all(scan_args args, scan_thread thread) {
    uint32_t sum = 0;
    for (uint32_t first = thread.index * SCAN_ITEMS; first < args.count;
         first += thread.count * SCAN_ITEMS) {
        sum += load_items(args, first).sum;
    }
    return scan_block(thread, sum).total;
}

KG_SYNC_KERNEL(sum_integers, scan_args) {
    SCAN_THREAD(thread);
    uint32_t sum = sum_all(args, thread);
    if (thread.index == 0) {
        *(int64_t *)args.out = sum;
    }
}

KG_SYNC_KERNEL(count_flags, scan_args) {
    SCAN_THREAD(thread);
    uint32_t sum = sum_all(args, thread);
    if (thread.index == 0) {
        *(int32_t *)args.out = (int32_t)sum;
    }
}

KG_SYNC_KERNEL(all_flags, scan_args) {
    SCAN_THREAD(thread);
    uint32_t sum = sum_all(args, thread);
    if (thread.index == 0) {
        *(uint8_t *)args.out = sum == args.count;
    }
}

typedef enum { WRITE_SUMS, WRITE_SET_POSITIONS, WRITE_ALL_POSITIONS } scan_output;

/* Gives each value the sum of those before it. Set flags' positions go from `set_start` on. */
KG_DEVICE void scan_all(scan_args args, scan_thread thread, scan_output output,
                        uint32_t set_start) {
    int64_t *positions = (int64_t *)args.out;
    uint32_t carried = 0;
    for (uint32_t tile = 0; tile < args.count; tile += thread.count * SCAN_ITEMS) {
        uint32_t first = tile + thread.index * SCAN_ITEMS;
        scan_items items = load_items(args, first);
        block_prefix prefix = scan_block(thread, items.sum);
        uint32_t before = carried + prefix.before;
        KG_UNROLL
        for (uint32_t i = 0; i < SCAN_ITEMS; i++) {
            uint32_t at = first + i, value = items.values[i];
            if (output == WRITE_SUMS && at < args.count) {
                store_integer(args.out, args.out_dtype, at, before + value);
            } else if (value) {
                positions[set_start + before] = at;
            } else if (output == WRITE_ALL_POSITIONS && at < args.count) {
                positions[at - before] = at;
            }
            before += value;
        }
        carried += prefix.total;
    }
}

KG_SYNC_KERNEL(running_sum, scan_args) {
    SCAN_THREAD(thread);
    scan_all(args, thread, WRITE_SUMS, 0);
}

KG_SYNC_KERNEL(compact_flags, scan_args) {
    SCAN_THREAD(thread);
    scan_all(args, thread, WRITE_SET_POSITIONS, 0);
}

/* One pass of a radix sort, which keeps equal keys in their order. */
KG_SYNC_KERNEL(stable_sort_flags, scan_args) {
    SCAN_THREAD(thread);
    scan_all(args, thread, WRITE_ALL_POSITIONS, args.count - sum_all(args, thread));
}

KG_KERNEL(number_runs, number_runs_args) {
    int64_t run = KG_THREAD_INDEX / KG_WARP_SIZE;
    if (run >= args.runs) {
        return;
    }
    int64_t start = run > 0 ? args.ends[run - 1] : 0, end = args.ends[run];
    for (int64_t i = start + threadIdx.x % KG_WARP_SIZE; i < end; i += KG_WARP_SIZE) {
        args.out[i] = run;
    }
}

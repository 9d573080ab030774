#include "dry/core/properties.h"

#include <limits.h>
#include <stdio.h>

#include "base/array.h"
#include "dry/core/process.h"

enum { NAME_BYTES = 256 };

int device_attribute(int attribute, int device) {
    const dry_gpu *gpu = dry_current_gpu();
    const int values[] = {
        [1] = MOST_THREADS_PER_BLOCK,
        [2] = MOST_THREADS_PER_BLOCK, /* a block's and a grid's three sides */
        [3] = MOST_THREADS_PER_BLOCK,
        [4] = MOST_BLOCK_DEPTH,
        [5] = INT_MAX,
        [6] = MOST_GRID_ROWS,
        [7] = MOST_GRID_ROWS,
        [8] = DEFAULT_SHARED_BYTES,
        [9] = 64 * 1024, /* constant memory */
        [10] = 32,       /* a warp */
        [11] = INT_MAX,  /* the widest pitch */
        [12] = BLOCK_REGISTERS,
        [13] = gpu->clock_khz,
        [14] = 512, /* a texture's alignment */
        [15] = 1,   /* copies overlap kernels */
        [16] = gpu->multiprocessors,
        [19] = 1, /* maps host memory */
        [31] = 1, /* concurrent kernels */
        [32] = 1, /* ECC */
        [33] = bus_of(process_physical_device(device)),
        [36] = gpu->memory_clock_khz,
        [37] = gpu->memory_bus_bits,
        [38] = gpu->l2_bytes,
        [39] = gpu->threads_per_multiprocessor,
        [40] = 3,  /* copy engines */
        [41] = 1,  /* unified addressing */
        [51] = 32, /* a texture pitch's alignment */
        [75] = gpu->major,
        [76] = gpu->minor,
        [78] = 1, /* stream priorities */
        [79] = 1, /* L1 for global and for local memory */
        [80] = 1,
        [81] = gpu->shared_bytes_per_multiprocessor,
        [82] = BLOCK_REGISTERS,
        [83] = 1, /* managed memory, and concurrent access to it */
        [89] = 1,
        [90] = 1, /* preemption */
        [91] = 1, /* a registered host pointer serves on the device */
        [95] = 1, /* cooperative launches */
        [97] = gpu->shared_bytes_per_block,
        [99] = 1,  /* registers host memory */
        [102] = 1, /* virtual memory management */
        [103] = 1, /* descriptors as handles to it */
        [106] = gpu->blocks_per_multiprocessor,
        [111] = RESERVED_SHARED_BYTES,
        [115] = 1,               /* memory pools */
        [120] = gpu->major >= 9, /* clusters */
        [125] = 1,               /* events across processes */
        [127] = gpu->major >= 9, /* tensor maps */
    };
    return attribute > 0 && (size_t)attribute < COUNT_OF(values) ? values[attribute] : 0;
}

/* Spelled out, it is DRY_UUID_START and the device's place. */
void device_uuid(int device, unsigned char uuid[UUID_BYTES]) {
    memset(uuid, 0, UUID_BYTES);
    memcpy(uuid, "kgatedry", sizeof "kgatedry");
    uuid[UUID_BYTES - 1] = (unsigned char)process_physical_device(device);
}

typedef enum { INT, SIZE, DROPPED_IN_13 } field_form;

/* A run of fields that hold attributes with successive numbers. Attribute 0 leaves them zero. */
typedef struct {
    int attribute, count;
    field_form form;
} field_run;

/* cudaDeviceProp after its total memory, up to its reserved end. */
static const field_run fields[] = {
    {8, 1, SIZE},
    {12, 1},
    {10, 1},
    {11, 1, SIZE},
    {1, 7},
    {13, 1, DROPPED_IN_13},
    {9, 1, SIZE},
    {75, 2},
    {14, 1, SIZE},
    {51, 1, SIZE},
    {15, 1, DROPPED_IN_13},
    {16, 1},
    {17, 1, DROPPED_IN_13},
    {18, 2},
    {20, 1, DROPPED_IN_13},
    /* The limits of textures and surfaces. */
    {0, 1, DROPPED_IN_13},
    {0, 39},
    {0, 1, SIZE},
    {31, 4},
    {50, 1},
    {35, 1},
    {40, 2},
    {36, 1, DROPPED_IN_13},
    {37, 2},
    {108, 1},
    {39, 1},
    {78, 3},
    {81, 1, SIZE},
    {82, 5},
    {87, 1, DROPPED_IN_13},
    {88, 4},
    {95, 1},
    {96, 1, DROPPED_IN_13},
    {97, 1, SIZE},
    {100, 2},
    {106, 1},
    {109, 1},
    {111, 1, SIZE},
    {99, 1},
    {112, 8},
    {121, 1},
    {125, 1},
    {120, 1},
};

typedef struct {
    char name[NAME_BYTES];
    unsigned char uuid[UUID_BYTES];
    char windows_identity[12];
    size_t memory_bytes;
} properties_start;

enum { PROPERTIES_BYTES_IN_12 = 1032, PROPERTIES_BYTES_IN_13 = 1008 };

void device_properties(int device, int cuda_major, void *properties) {
    memset(properties, 0, cuda_major == 12 ? PROPERTIES_BYTES_IN_12 : PROPERTIES_BYTES_IN_13);
    properties_start *start = properties;
    snprintf(start->name, sizeof start->name, "%s", dry_current_gpu()->name);
    device_uuid(device, start->uuid);
    start->memory_bytes = (size_t)dry_current_gpu()->memory_bytes;
    size_t offset = sizeof *start;
    for (const field_run *run = fields; run < fields + COUNT_OF(fields); run++) {
        for (int i = 0; i < run->count && (run->form != DROPPED_IN_13 || cuda_major == 12); i++) {
            int value = run->attribute ? device_attribute(run->attribute + i, device) : 0;
            size_t wide = (size_t)value;
            size_t bytes = run->form == SIZE ? sizeof wide : sizeof value;
            offset = (offset + bytes - 1) / bytes * bytes;
            memcpy((char *)properties + offset, run->form == SIZE ? (void *)&wide : &value, bytes);
            offset += bytes;
        }
    }
}

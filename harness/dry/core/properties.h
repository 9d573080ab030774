/* A device's attributes, by the numbers that the runtime and the driver share. */
#ifndef KGATE_DRY_CORE_PROPERTIES_H
#define KGATE_DRY_CORE_PROPERTIES_H

#include <stddef.h>

enum {
    MOST_THREADS_PER_BLOCK = 1024,
    MOST_BLOCK_DEPTH = 64,
    MOST_GRID_ROWS = 65535,
    DEFAULT_SHARED_BYTES = 48 * 1024,
    RESERVED_SHARED_BYTES = 1024, /* that the system takes for each block */
    UUID_BYTES = 16,
};

#define BUS_ID_FORMAT "0000:%02X:00.0"

static inline int bus_of(int physical_device) {
    return physical_device + 1;
}

/* 0 for a feature that the stand-in lacks. */
int device_attribute(int attribute, int device);
void device_uuid(int device, unsigned char uuid[UUID_BYTES]);
/* Fills a cudaDeviceProp as CUDA 12 or 13 lays it out. */
void device_properties(int device, int cuda_major, void *properties);

#endif

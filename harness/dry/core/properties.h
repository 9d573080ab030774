/* A device's attributes, by the numbers that the runtime and the driver share. */
#ifndef KGATE_DRY_CORE_PROPERTIES_H
#define KGATE_DRY_CORE_PROPERTIES_H

#include <stddef.h>

enum { UUID_BYTES = 16 };

/* 0 for a feature that the stand-in lacks. */
int device_attribute(int attribute, int device);
void device_uuid(int device, unsigned char uuid[UUID_BYTES]);
/* Fills a cudaDeviceProp as CUDA 12 or 13 lays it out. */
void device_properties(int device, int cuda_major, void *properties);

#endif

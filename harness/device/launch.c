/* Launching kernels. A shape that a GPU would refuse is refused on every device. */
#include <limits.h>

#include "device/device.h"

enum { BLOCK_THREADS = 256, MOST_THREADS = 1024, MOST_Z_THREADS = 64, MOST_YZ_BLOCKS = 65535 };
enum { MOST_ARGS_BYTES = 4096 };

kg_grid kg_grid_for(int64_t count) {
    int64_t blocks = count > 0 ? (count - 1) / BLOCK_THREADS + 1 : 1;
    /* Too many blocks stay too many, so that the launch is refused and not cut short. */
    unsigned along_x = blocks > INT_MAX ? UINT_MAX : (unsigned)blocks;
    return (kg_grid){{along_x, 1, 1}, {BLOCK_THREADS, 1, 1}, 0};
}

static const char *shape_fault(const kg_grid *grid, const backend_info *info) {
    kg_dim3 blocks = grid->blocks;
    kg_dim3 threads = grid->threads;
    if (!blocks.x || !blocks.y || !blocks.z || !threads.x || !threads.y || !threads.z) {
        return "every extent must be at least 1";
    }
    if (blocks.x > INT_MAX || blocks.y > MOST_YZ_BLOCKS || blocks.z > MOST_YZ_BLOCKS) {
        return "a grid has at most 2147483647 blocks along x, and 65535 along y and z";
    }
    if (threads.z > MOST_Z_THREADS || (double)threads.x * threads.y * threads.z > MOST_THREADS) {
        return "a block has at most 1024 threads, and 64 along z";
    }
    if (grid->shared_bytes > (size_t)info->shared_limit_bytes) {
        return "it asks for more shared memory than a block may have";
    }
    return NULL;
}

void kg_launch(kg_case *c, const kg_kernel *kernel, kg_grid grid, const void *args,
               size_t args_bytes) {
    if (!case_proceeds(c)) {
        return;
    }
    const char *fault = shape_fault(&grid, &c->device->info);
    if (args_bytes != kernel->args_bytes) {
        fault = "host code and the kernel disagree on the size of its arguments";
    } else if (args_bytes > MOST_ARGS_BYTES) {
        fault = "its arguments exceed 4096 bytes";
    }
    if (fault) {
        case_fail(c, STATUS_UNAVAILABLE,
                  "cannot launch %s with (%u,%u,%u) blocks of (%u,%u,%u) threads: %s", kernel->name,
                  grid.blocks.x, grid.blocks.y, grid.blocks.z, grid.threads.x, grid.threads.y,
                  grid.threads.z, fault);
        return;
    }
    c->outcome = c->device->backend->launch(c->device->context, kernel, &grid, args, &c->why);
}

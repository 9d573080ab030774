#include "base/pages.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void *pages_prefer_huge(void *block) {
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    size_t bytes = malloc_usable_size(block);
    if (bytes >= HUGE_PAGE_BYTES) {
        /* All of the mapping, since realloc() can move it only in one piece. */
        size_t offset = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - offset, bytes + offset, MADV_HUGEPAGE);
    }
    return block;
}

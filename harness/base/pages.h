#ifndef KGATE_BASE_PAGES_H
#define KGATE_BASE_PAGES_H

/* Asks for huge pages behind a large block from malloc() that will be filled. That saves a fault
 * for each 4 KiB, and most misses of the TLB. Gives `block` back, which may be NULL. */
void *pages_prefer_huge(void *block);

#endif

/* Tells AddressSanitizer about the arena's blocks and the fibers' stacks. Nothing without it. */
#ifndef KGATE_DEVICE_CPU_SANITIZER_H
#define KGATE_DEVICE_CPU_SANITIZER_H

#include "kgate_types.h"

#if KG_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define SANITIZER_FORBID __asan_poison_memory_region
#define SANITIZER_ALLOW __asan_unpoison_memory_region
#define SANITIZER_LEAVE_STACK __sanitizer_start_switch_fiber
#define SANITIZER_ENTER_STACK __sanitizer_finish_switch_fiber
#else
#define SANITIZER_FORBID(address, bytes) ((void)(address), (void)(bytes))
#define SANITIZER_ALLOW(address, bytes) ((void)(address), (void)(bytes))
#define SANITIZER_LEAVE_STACK(saved, stack, bytes) ((void)(saved))
#define SANITIZER_ENTER_STACK(saved, stack, bytes) ((void)(saved))
#endif

#endif

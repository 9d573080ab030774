/* Facts about the host. */
#ifndef KGATE_BASE_MACHINE_H
#define KGATE_BASE_MACHINE_H

#include <stddef.h>

/* Memory that this process can still use, within its container's limit. */
size_t machine_free_bytes(void);
/* The processor's model, or "CPU". */
void machine_processor_name(char *name, size_t capacity);

#endif

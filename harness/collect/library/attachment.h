/* How a process comes to have a spool. The collector and the dry run's stand-in both hold this. */
#ifndef KGATE_COLLECT_LIBRARY_ATTACHMENT_H
#define KGATE_COLLECT_LIBRARY_ATTACHMENT_H

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

/* The first call that finds a folder in the environment opens a spool there, and has it marked as
 * whole at exit. From any thread. False in a process that nobody records. */
bool attach_to_recording(void);
bool is_attached_to_recording(void);
/* A suite's traced pass opens and ends its spool itself, whatever the environment says. */
void attach_to_suite(void);

#endif

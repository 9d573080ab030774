/* What this machine has and lacks for running kgate. */
#ifndef KGATE_DOCTOR_DOCTOR_H
#define KGATE_DOCTOR_DOCTOR_H

#include "base/status.h"

/* Missing: kgate works without it, with less. Broken: it is needed, or is there and fails. */
typedef enum { PART_OK, PART_MISSING, PART_BROKEN } part_state;

typedef struct {
    const char *name;
    part_state state;
    bool for_gpu;
    failure detail;
    const char *remedy; /* optional: `detail` may hold it */
} machine_part;

enum { MOST_PARTS = 96 };

/* Children fill it, so it lies in shared memory and its strings are constants or its own. */
typedef struct {
    size_t count;
    machine_part parts[MOST_PARTS];
} machine_report;

/* It changes nothing. Drivers and libraries are tried in child processes, which may crash. */
status doctor_examine(const char *store_path, machine_report **made, failure *why);
void doctor_free(machine_report *report);

/* For the files of this folder. */
void doctor_add(machine_report *report, const char *name, part_state state, const char *remedy,
                const char *format, ...) KG_PRINTF(5, 6);
status doctor_examine_devices(machine_report *report, failure *why);

#endif

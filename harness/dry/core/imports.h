/* The ELF objects that a process has loaded, and the slots through which they call other ones. */
#ifndef KGATE_DRY_CORE_IMPORTS_H
#define KGATE_DRY_CORE_IMPORTS_H

#include <link.h>

typedef struct {
    const char *path; /* "" for the program */
    void *handle;
    const struct link_map *map;
    uintptr_t sealed_from, sealed_to; /* what the loader made read-only after relocating it */
} loaded_object;

/* Visits every object, unless none has been loaded since the last call. */
void imports_visit_if_changed(void (*visit)(const loaded_object *object));
/* `replacement` gives the function to call for an imported name, or NULL to leave it. */
void imports_rewrite(const loaded_object *object,
                     void *(*replacement)(void *importer, const char *name));

#endif

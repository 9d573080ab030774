#include "dry/core/imports.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"

#if defined(__x86_64__)
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT, WORD = R_X86_64_64 };
#else
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT, WORD = R_AARCH64_ABS64 };
#endif

typedef ARRAY(loaded_object) object_list;

/* A child that is forked while another thread lists the objects could never load one. So a fork
 * waits for this, which is held around each listing and each change of a slot. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(take_lock, release_lock, release_lock);
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers

static int count_loads(struct dl_phdr_info *object, size_t bytes, void *loads) {
    *(unsigned long long *)loads = object->dlpi_adds;
    return 1;
}

static int list_object(struct dl_phdr_info *object, size_t bytes, void *list) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    loaded_object *added = ARRAY_PUSH((object_list *)list);
    if (!added) {
        return 1;
    }
    added->path = strdup(object->dlpi_name);
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_GNU_RELRO) {
            added->sealed_from = (object->dlpi_addr + segment->p_vaddr) / page * page;
            added->sealed_to =
                (object->dlpi_addr + segment->p_vaddr + segment->p_memsz) / page * page;
        }
    }
    return 0;
}

void imports_visit_if_changed(void (*visit)(const loaded_object *object)) {
    static atomic_ullong visited_loads;
    unsigned long long loads = 0;
    object_list list = {0};
    take_lock();
    dl_iterate_phdr(count_loads, &loads);
    if (loads != visited_loads) {
        dl_iterate_phdr(list_object, &list);
    }
    release_lock();
    if (list.count == 0) {
        return;
    }
    for (loaded_object *object = list.items; object < list.items + list.count; object++) {
        /* This waits for a thread that is still loading the object, and keeps it loaded. */
        object->handle = object->path
                             ? dlopen(*object->path ? object->path : NULL, RTLD_LAZY | RTLD_NOLOAD)
                             : NULL;
        if (object->handle && dlinfo(object->handle, RTLD_DI_LINKMAP, &object->map) == 0) {
            visit(object);
        }
        if (object->handle) {
            dlclose(object->handle);
        }
        free((char *)object->path);
    }
    dlerror();
    ARRAY_FREE(&list);
    visited_loads = loads;
}

static uintptr_t dynamic_value(const loaded_object *object, Elf64_Sxword tag) {
    for (const Elf64_Dyn *entry = object->map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag) {
            return entry->d_un.d_val;
        }
    }
    return 0;
}

/* The loader makes these addresses absolute only where it can write them. */
static const void *dynamic_table(const loaded_object *object, Elf64_Sxword tag) {
    uintptr_t value = dynamic_value(object, tag);
    return (const void *)(value && value < object->map->l_addr ? object->map->l_addr + value
                                                               : value);
}

static void write_slot(const loaded_object *object, uintptr_t slot, void *function) {
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)(slot / page_bytes * page_bytes);
    bool sealed = slot >= object->sealed_from && slot < object->sealed_to;
    if (memcmp((void *)slot, &function, sizeof function) == 0) {
        return;
    }
    take_lock();
    if (mprotect(page, page_bytes, PROT_READ | PROT_WRITE) == 0) {
        __atomic_store_n((void **)slot, function, __ATOMIC_RELEASE);
    }
    if (sealed) {
        mprotect(page, page_bytes, PROT_READ);
    }
    release_lock();
}

static void rewrite_table(const loaded_object *object, const Elf64_Rela *table, size_t first,
                          size_t count, void *(*replacement)(void *, const char *)) {
    const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    for (size_t i = first; table && symbols && names && i < count; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        uint64_t type = ELF64_R_TYPE(table[i].r_info);
        uintptr_t slot = object->map->l_addr + table[i].r_offset;
        /* A word outside the sealed part is a variable, which the program may have changed. */
        bool is_fixed = type == CALL_SLOT || type == ADDRESS_SLOT ||
                        (type == WORD && slot >= object->sealed_from && slot < object->sealed_to);
        if (is_fixed && symbol->st_shndx == SHN_UNDEF) {
            void *function = replacement(object->handle, names + symbol->st_name);
            if (function) {
                write_slot(object, slot, function);
            }
        }
    }
}

// NOLINTEND(performance-no-int-to-ptr)

void imports_rewrite(const loaded_object *object,
                     void *(*replacement)(void *importer, const char *name)) {
    rewrite_table(object, dynamic_table(object, DT_JMPREL), 0,
                  dynamic_value(object, DT_PLTRELSZ) / sizeof(Elf64_Rela), replacement);
    /* The relative ones, which name nothing, come first. */
    rewrite_table(object, dynamic_table(object, DT_RELA), dynamic_value(object, DT_RELACOUNT),
                  dynamic_value(object, DT_RELASZ) / sizeof(Elf64_Rela), replacement);
}

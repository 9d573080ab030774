#include "tests/doubles/cuda/fatbin.h"

#include <elf.h>

#include "dry/gpus.h"

#define FATBIN_MAGIC 0xba55ed50U

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t content_bytes;
} fatbin_header;

typedef struct {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t content_bytes;
} image_header;

/* An entry of a .nv.info section. With FORMAT_SIZED, `value` more bytes follow. */
typedef struct {
    uint8_t format, attribute;
    uint16_t value;
} info_entry;

enum {
    FORMAT_SIZED = 4,
    ATTRIBUTE_ARGS_BYTES = 0x19,
    ATTRIBUTE_REGISTERS = 0x2f,
};

typedef struct {
    const char *bytes;
    const Elf64_Ehdr *header;
    const Elf64_Shdr *sections;
} cubin;

bool fatbin_is_valid(const void *fatbin) {
    return (uintptr_t)fatbin % 8 == 0 && ((const fatbin_header *)fatbin)->magic == FATBIN_MAGIC;
}

static const Elf64_Shdr *find_section(const cubin *image, const char *prefix, const char *name) {
    const char *names = image->bytes + image->sections[image->header->e_shstrndx].sh_offset;
    for (size_t i = 0; i < image->header->e_shnum; i++) {
        const char *own = names + image->sections[i].sh_name;
        if (strncmp(own, prefix, strlen(prefix)) == 0 && strcmp(own + strlen(prefix), name) == 0) {
            return &image->sections[i];
        }
    }
    return NULL;
}

static const char *symbol_name(const cubin *image, uint32_t index) {
    const Elf64_Shdr *table = find_section(image, ".symtab", "");
    const Elf64_Sym *symbols = (const Elf64_Sym *)(image->bytes + table->sh_offset);
    return image->bytes + image->sections[table->sh_link].sh_offset + symbols[index].st_name;
}

static void raise_to(size_t *most, size_t value) {
    *most = value > *most ? value : *most;
}

static void read_info(const cubin *image, const Elf64_Shdr *section, const char *name,
                      compiled_kernel *found) {
    const char *at = image->bytes + section->sh_offset;
    for (const char *end = at + section->sh_size; at < end;) {
        const info_entry *entry = (const info_entry *)at;
        const uint32_t *words = (const uint32_t *)(entry + 1);
        if (entry->attribute == ATTRIBUTE_ARGS_BYTES) {
            found->args_bytes = entry->value;
        }
        if (entry->attribute == ATTRIBUTE_REGISTERS &&
            strcmp(symbol_name(image, words[0]), name) == 0) {
            raise_to(&found->registers, words[1]);
        }
        at += sizeof *entry + (entry->format == FORMAT_SIZED ? entry->value : 0);
    }
}

static void read_image(const char *bytes, const char *name, compiled_kernel *found) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    cubin image = {bytes, header, (const Elf64_Shdr *)(bytes + header->e_shoff)};
    const Elf64_Shdr *own_info = find_section(&image, ".nv.info.", name);
    found->images++;
    if (!own_info) {
        return;
    }
    found->images_with_kernel++;
    read_info(&image, own_info, name, found);
    read_info(&image, find_section(&image, ".nv.info", ""), name, found);
    const Elf64_Shdr *shared = find_section(&image, ".nv.shared.", name);
    /* From sm_90 on, a kernel's shared section includes what the system keeps for itself. */
    size_t reserved = find_section(&image, ".nv.shared.", "reserved.0") ? RESERVED_SHARED_BYTES : 0;
    if (shared && shared->sh_size > reserved) {
        raise_to(&found->static_shared_bytes, shared->sh_size - reserved);
    }
}

compiled_kernel fatbin_find(const void *fatbin, const char *name) {
    const fatbin_header *header = fatbin;
    const char *at = (const char *)fatbin + header->header_bytes;
    compiled_kernel found = {0};
    for (const char *end = at + header->content_bytes; at < end;) {
        const image_header *image = (const image_header *)at;
        at += image->header_bytes;
        if (memcmp(at, ELFMAG, SELFMAG) == 0) {
            read_image(at, name, &found);
        }
        at += image->content_bytes;
    }
    return found;
}

#include "collect/library/nvtx_receiver.h"

#include <stdatomic.h>
#include <wchar.h>

#include "base/names.h"
#include "collect/library/spool_writer.h"

enum { WIDE_NAME_BYTES = 1024, DOMAINS_AT_ONCE = 16 };

enum { CALLBACKS_TABLE = 1, CORE_MODULE = 1, DOMAIN_MODULE = 5 };
enum { MESSAGE_NARROW = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };

typedef struct {
    uint16_t version, size;
    uint32_t category_colour_and_payload[7];
    int32_t message_type;
    const void *message;
} nvtx_event;

typedef void (*nvtx_handler)(void);

typedef struct {
    size_t size;
    int (*get_slots)(int module, nvtx_handler ***slots, unsigned *count);
} nvtx_callbacks;

typedef struct {
    char string[WIDE_NAME_BYTES];
} narrow_name;

typedef struct {
    uint32_t domain;
    int depth;
} domain_depth;

static atomic_bool default_domain_only;
/* CUB and Thrust mark each of their algorithms, which are no ranges of the program's. */
static const void *_Atomic cccl_domain;
static atomic_ullong last_range_id;
/* The reader pairs pushes with pops. These depths serve only NVTX's return values. */
static _Thread_local domain_depth depths[DOMAINS_AT_ONCE];

void nvtx_keep_to_default_domain(void) {
    default_domain_only = true;
}

/* UTF-8 whatever the host's locale is. */
static const char *narrow(const wchar_t *wide, narrow_name *name) {
    static const unsigned char lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    size_t length = 0;
    for (; wide && *wide && length + 4 < sizeof name->string; wide++) {
        uint32_t code = (uint32_t)*wide;
        code = code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0xfffd : code;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        name->string[length++] = (char)(lead[more] | code >> 6 * more);
        while (more-- > 0) {
            name->string[length++] = (char)(0x80 | (code >> 6 * more & 0x3f));
        }
    }
    name->string[length] = '\0';
    return name->string;
}

static const char *message_of(const nvtx_event *event, narrow_name *name) {
    if (!event || event->size < sizeof *event) {
        return NULL;
    }
    switch (event->message_type) {
    case MESSAGE_NARROW:
    case MESSAGE_REGISTERED:
        return event->message;
    case MESSAGE_WIDE:
        return narrow(event->message, name);
    default:
        return NULL;
    }
}

/* PyTorch's emit_nvtx makes every name unique with these. */
static size_t length_without_arguments(const char *name) {
    static const char *const suffixes[] = {", seq = ", ", op_id = ", ", sizes = "};
    const char *at = strchrnul(name, ',');
    for (; *at; at = strchrnul(at + 1, ',')) {
        for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
            if (strncmp(at, suffixes[i], strlen(suffixes[i])) == 0) {
                return (size_t)(at - name);
            }
        }
    }
    return (size_t)(at - name);
}

static bool is_recorded(const void *domain) {
    return !domain || (!default_domain_only && domain != cccl_domain);
}

static void begin(const void *domain, uint64_t key, const char *name) {
    if (is_recorded(domain)) {
        name = name && *name ? name : "unnamed";
        spool_begin_range(key, name, length_without_arguments(name));
    }
}

/* A handle is the kept name's address, and no two of those lie within 16 bytes. */
static uint32_t domain_number(const void *domain) {
    return (uint32_t)((uintptr_t)domain >> 4);
}

static domain_depth *depth_in(uint32_t domain) {
    domain_depth *unused = NULL;
    for (domain_depth *entry = depths; entry < depths + DOMAINS_AT_ONCE; entry++) {
        if (entry->domain == domain) {
            return entry;
        }
        unused = !unused && entry->depth == 0 ? entry : unused;
    }
    if (unused) {
        unused->domain = domain;
    }
    return unused;
}

static int push(const void *domain, const char *name) {
    domain_depth *stack = depth_in(domain_number(domain));
    begin(domain, spool_stack_key(domain_number(domain)), name);
    return stack ? stack->depth++ : 0;
}

static int domain_pop(const void *domain) {
    if (is_recorded(domain)) {
        spool_end_range(spool_stack_key(domain_number(domain)));
    }
    domain_depth *stack = depth_in(domain_number(domain));
    return stack && stack->depth > 0 ? --stack->depth : -1;
}

static uint64_t start(const void *domain, const char *name) {
    uint64_t id = ++last_range_id;
    begin(domain, spool_id_key(id), name);
    return id;
}

static void domain_end(const void *domain, uint64_t id) {
    if (is_recorded(domain)) {
        spool_end_range(spool_id_key(id));
    }
}

static int domain_push_event(const void *domain, const nvtx_event *event) {
    narrow_name name;
    return push(domain, message_of(event, &name));
}

static uint64_t domain_start_event(const void *domain, const nvtx_event *event) {
    narrow_name name;
    return start(domain, message_of(event, &name));
}

static int push_event(const nvtx_event *event) {
    return domain_push_event(NULL, event);
}

static int push_narrow(const char *name) {
    return push(NULL, name);
}

static int push_wide(const wchar_t *wide) {
    narrow_name name;
    return push(NULL, narrow(wide, &name));
}

static int pop(void) {
    return domain_pop(NULL);
}

static uint64_t start_event(const nvtx_event *event) {
    return domain_start_event(NULL, event);
}

static uint64_t start_narrow(const char *name) {
    return start(NULL, name);
}

static uint64_t start_wide(const wchar_t *wide) {
    narrow_name name;
    return start(NULL, narrow(wide, &name));
}

static void end(uint64_t id) {
    domain_end(NULL, id);
}

static const void *register_narrow(const void *domain, const char *string) {
    (void)domain;
    return spool_keep_string(string ? string : "");
}

static const void *register_wide(const void *domain, const wchar_t *wide) {
    narrow_name name;
    return register_narrow(domain, narrow(wide, &name));
}

static const void *create_domain_narrow(const char *name) {
    const char *domain = name ? spool_keep_string(name) : NULL;
    if (domain && strcmp(domain, "CCCL") == 0) {
        cccl_domain = domain;
    }
    return domain;
}

static const void *create_domain_wide(const wchar_t *wide) {
    narrow_name name;
    return wide ? create_domain_narrow(narrow(wide, &name)) : NULL;
}

/* Each is at the number of its call. NVTX makes a slot that stays empty do nothing, which is right
 * for marks and for the names of threads and resources. */
static const nvtx_handler core_handlers[] = {
    [4] = (nvtx_handler)start_event, [5] = (nvtx_handler)start_narrow,
    [6] = (nvtx_handler)start_wide,  [7] = (nvtx_handler)end,
    [8] = (nvtx_handler)push_event,  [9] = (nvtx_handler)push_narrow,
    [10] = (nvtx_handler)push_wide,  [11] = (nvtx_handler)pop,
};

static const nvtx_handler domain_handlers[] = {
    [2] = (nvtx_handler)domain_start_event,    [3] = (nvtx_handler)domain_end,
    [4] = (nvtx_handler)domain_push_event,     [5] = (nvtx_handler)domain_pop,
    [10] = (nvtx_handler)register_narrow,      [11] = (nvtx_handler)register_wide,
    [12] = (nvtx_handler)create_domain_narrow, [13] = (nvtx_handler)create_domain_wide,
};

static bool fill(const nvtx_callbacks *callbacks, int module, const nvtx_handler *handlers,
                 size_t count) {
    nvtx_handler **slots = NULL;
    unsigned slot_count = 0;
    if (!callbacks->get_slots(module, &slots, &slot_count) || !slots) {
        return false;
    }
    for (size_t i = 0; i < count && i < slot_count; i++) {
        if (handlers[i] && slots[i]) {
            *slots[i] = handlers[i];
        }
    }
    return true;
}

bool nvtx_attach(nvtx_table_getter *get_table) {
    const nvtx_callbacks *callbacks = get_table ? get_table(CALLBACKS_TABLE) : NULL;
    if (!callbacks || callbacks->size < sizeof *callbacks ||
        !fill(callbacks, CORE_MODULE, core_handlers, COUNT_OF(core_handlers))) {
        return false;
    }
    /* The oldest NVTX has no domains. */
    fill(callbacks, DOMAIN_MODULE, domain_handlers, COUNT_OF(domain_handlers));
    return true;
}

#include "collect/library/nvtx_receiver.h"

#include <stdatomic.h>
#include <wchar.h>

#include "base/names.h"
#include "collect/library/spool_writer.h"

enum { WIDE_NAME_BYTES = 1024, DOMAINS_AT_ONCE = 16 };

typedef struct {
    char string[WIDE_NAME_BYTES];
} narrow_name;

typedef struct {
    uint32_t domain;
    int depth;
} domain_depth;

static atomic_bool default_domain_only;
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

static const char *message_of(const nvtxEventAttributes_t *event, narrow_name *name) {
    if (!event || event->size < offsetof(nvtxEventAttributes_t, message) + sizeof event->message) {
        return NULL;
    }
    switch (event->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return event->message.ascii;
    case NVTX_MESSAGE_TYPE_UNICODE:
        return narrow(event->message.unicode, name);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return (const char *)event->message.registered;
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

static bool is_recorded(nvtxDomainHandle_t domain) {
    return !domain || !default_domain_only;
}

static void begin(nvtxDomainHandle_t domain, uint64_t key, const char *name) {
    if (is_recorded(domain)) {
        name = name && *name ? name : "unnamed";
        spool_begin_range(key, name, length_without_arguments(name));
    }
}

/* A handle is the kept name's address, and no two of those lie within 16 bytes. */
static uint32_t domain_number(nvtxDomainHandle_t domain) {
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

static int push(nvtxDomainHandle_t domain, const char *name) {
    domain_depth *stack = depth_in(domain_number(domain));
    begin(domain, spool_stack_key(domain_number(domain)), name);
    return stack ? stack->depth++ : 0;
}

static int domain_pop(nvtxDomainHandle_t domain) {
    if (is_recorded(domain)) {
        spool_end_range(spool_stack_key(domain_number(domain)));
    }
    domain_depth *stack = depth_in(domain_number(domain));
    return stack && stack->depth > 0 ? --stack->depth : -1;
}

static nvtxRangeId_t start(nvtxDomainHandle_t domain, const char *name) {
    nvtxRangeId_t id = ++last_range_id;
    begin(domain, spool_id_key(id), name);
    return id;
}

static void domain_end(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
    if (is_recorded(domain)) {
        spool_end_range(spool_id_key(id));
    }
}

static int domain_push_event(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    narrow_name name;
    return push(domain, message_of(event, &name));
}

static nvtxRangeId_t domain_start_event(nvtxDomainHandle_t domain,
                                        const nvtxEventAttributes_t *event) {
    narrow_name name;
    return start(domain, message_of(event, &name));
}

static int push_event(const nvtxEventAttributes_t *event) {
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

static nvtxRangeId_t start_event(const nvtxEventAttributes_t *event) {
    return domain_start_event(NULL, event);
}

static nvtxRangeId_t start_narrow(const char *name) {
    return start(NULL, name);
}

static nvtxRangeId_t start_wide(const wchar_t *wide) {
    narrow_name name;
    return start(NULL, narrow(wide, &name));
}

static void end(nvtxRangeId_t id) {
    domain_end(NULL, id);
}

static nvtxStringHandle_t register_narrow(nvtxDomainHandle_t domain, const char *string) {
    (void)domain;
    return (nvtxStringHandle_t)spool_keep_string(string ? string : "");
}

static nvtxStringHandle_t register_wide(nvtxDomainHandle_t domain, const wchar_t *wide) {
    narrow_name name;
    return register_narrow(domain, narrow(wide, &name));
}

static nvtxDomainHandle_t create_domain_narrow(const char *name) {
    return name ? (nvtxDomainHandle_t)spool_keep_string(name) : NULL;
}

static nvtxDomainHandle_t create_domain_wide(const wchar_t *wide) {
    narrow_name name;
    return wide ? create_domain_narrow(narrow(wide, &name)) : NULL;
}

/* _Generic checks each handler against the type that NVTX calls it by. NVTX makes a slot that stays
 * empty do nothing, which is right for marks and for the names of threads and resources. */
#define HANDLER(module, call, function)                                                            \
    [NVTX_CBID_##module##_##call] =                                                                \
        (NvtxFunctionPointer) _Generic(&function, nvtx##call##_impl_fntype                         \
                                       : function)

static const NvtxFunctionPointer core_handlers[] = {
    HANDLER(CORE, RangeStartEx, start_event), HANDLER(CORE, RangeStartA, start_narrow),
    HANDLER(CORE, RangeStartW, start_wide),   HANDLER(CORE, RangeEnd, end),
    HANDLER(CORE, RangePushEx, push_event),   HANDLER(CORE, RangePushA, push_narrow),
    HANDLER(CORE, RangePushW, push_wide),     HANDLER(CORE, RangePop, pop),
};

static const NvtxFunctionPointer domain_handlers[] = {
    HANDLER(CORE2, DomainRangeStartEx, domain_start_event),
    HANDLER(CORE2, DomainRangeEnd, domain_end),
    HANDLER(CORE2, DomainRangePushEx, domain_push_event),
    HANDLER(CORE2, DomainRangePop, domain_pop),
    HANDLER(CORE2, DomainRegisterStringA, register_narrow),
    HANDLER(CORE2, DomainRegisterStringW, register_wide),
    HANDLER(CORE2, DomainCreateA, create_domain_narrow),
    HANDLER(CORE2, DomainCreateW, create_domain_wide),
};

static bool fill(const NvtxExportTableCallbacks *callbacks, NvtxCallbackModule module,
                 const NvtxFunctionPointer *handlers, size_t count) {
    NvtxFunctionTable slots = NULL;
    unsigned slot_count = 0;
    if (!callbacks->GetModuleFunctionTable(module, &slots, &slot_count) || !slots) {
        return false;
    }
    for (size_t i = 0; i < count && i < slot_count; i++) {
        if (handlers[i] && slots[i]) {
            *slots[i] = handlers[i];
        }
    }
    return true;
}

bool nvtx_attach(NvtxGetExportTableFunc_t get_export_table) {
    const NvtxExportTableCallbacks *callbacks =
        get_export_table ? get_export_table(NVTX_ETID_CALLBACKS) : NULL;
    if (!callbacks || callbacks->struct_size < sizeof *callbacks ||
        !fill(callbacks, NVTX_CB_MODULE_CORE, core_handlers, COUNT_OF(core_handlers))) {
        return false;
    }
    /* The oldest NVTX has no domains. */
    fill(callbacks, NVTX_CB_MODULE_CORE2, domain_handlers, COUNT_OF(domain_handlers));
    return true;
}

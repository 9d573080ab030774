#include "dry/core/modules.h"

#include "base/names.h"
#include "collect/library/spool_writer.h"
#include "dry/core/fence.h"
#include "dry/core/memory.h"
#include "dry/core/work.h"

static name_table addresses;
static ARRAY(device_symbol *) symbols; /* by the id of an address, less one */
/* One handle serves for every module, library and link. */
static void *any_module;

static bool file_under(const void *address, device_symbol *symbol) {
    name_id id = names_intern(&addresses, (const char *)&address, sizeof address);
    if (id == NO_NAME || (id > symbols.count && !ARRAY_PUSH(&symbols))) {
        return false;
    }
    symbols.items[id - 1] = symbol;
    return true;
}

/* `address` is optional. NULL when out of memory. */
static device_symbol *define(const void *address, const char *name, size_t bytes) {
    static pool storage;
    process_lock();
    device_symbol *symbol = name ? pool_alloc(&storage, 1, sizeof *symbol) : NULL;
    if (symbol) {
        *symbol = (device_symbol){name, DEFAULT_SHARED_BYTES, bytes};
    }
    bool filed = symbol && file_under(symbol, symbol) && (!address || file_under(address, symbol));
    process_unlock();
    return filed ? symbol : NULL;
}

device_symbol *symbol_find(const void *address) {
    process_lock();
    name_id id = names_find(&addresses, (const char *)&address, sizeof address);
    device_symbol *symbol = id != NO_NAME && id <= symbols.count ? symbols.items[id - 1] : NULL;
    process_unlock();
    return symbol;
}

cuda_error symbol_locate(const void *address, size_t offset, size_t bytes, char **place) {
    CHECK(process_enter());
    device_symbol *symbol = symbol_find(address);
    if (!symbol || symbol->bytes == 0) {
        return CUDA_INVALID_SYMBOL;
    }
    if (offset > symbol->bytes || bytes > symbol->bytes - offset) {
        return CUDA_INVALID_VALUE;
    }
    if (!symbol->memory) {
        CHECK(memory_allocate(
            (memory_region){NULL, symbol->bytes, MEMORY_DEVICE, dry_current_device()},
            &symbol->memory));
    }
    *place = (char *)symbol->memory + offset;
    return CUDA_OK;
}

/* nvcc's code calls the next few as its library loads. They must not start CUDA. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
DRY_EXPORT void **__cudaRegisterFatBinary(void *code) {
    fence_new_libraries();
    return &any_module;
}

DRY_EXPORT void __cudaRegisterFatBinaryEnd(void **module) {
}
DRY_ALSO(__cudaRegisterFatBinaryEnd, __cudaUnregisterFatBinary);

DRY_EXPORT char __cudaInitModule(void **module) {
    return 1;
}

DRY_EXPORT void __cudaRegisterFunction(void **module, const void *stub, const char *entry,
                                       const char *name) {
    define(stub, name, 0);
}

DRY_EXPORT void __cudaRegisterVar(void **module, const void *shadow, const char *entry,
                                  const char *name, int is_extern, size_t bytes) {
    define(shadow, name, bytes);
}

DRY_EXPORT void __cudaRegisterManagedVar(void **module, void **pointer, const char *entry,
                                         const char *name, int is_extern, size_t bytes) {
    memory_allocate((memory_region){NULL, bytes, MEMORY_MANAGED}, pointer);
}

DRY_EXPORT cuda_error __cudaGetKernel(device_symbol **kernel, const void *stub) {
    *kernel = symbol_find(stub);
    return runtime_result(*kernel ? CUDA_OK : CUDA_INVALID_FUNCTION);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
DRY_ALSO(__cudaGetKernel, cudaGetKernel);
DRY_ALSO(__cudaGetKernel, cudaGetFuncBySymbol);
DRY_ALSO(__cudaGetKernel, cuKernelGetFunction);

DRY_EXPORT cuda_error cudaGetSymbolAddress(char **place, const void *shadow) {
    return runtime_result(symbol_locate(shadow, 0, 0, place));
}

DRY_EXPORT cuda_error cudaGetSymbolSize(size_t *bytes, const void *shadow) {
    const device_symbol *symbol = symbol_find(shadow);
    *bytes = symbol ? symbol->bytes : 0;
    return runtime_result(*bytes > 0 ? CUDA_OK : CUDA_INVALID_SYMBOL);
}

static cuda_error load(const char *call, void **module) {
    CHECK(process_enter());
    work_note_call(call);
    *module = &any_module;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuModuleLoadData(void **module) {
    return load("cuModuleLoadData", module);
}
DRY_ALSO(cuModuleLoadData, cuModuleLoad);
DRY_ALSO(cuModuleLoadData, cuModuleLoadDataEx);
DRY_ALSO(cuModuleLoadData, cuModuleLoadFatBinary);

DRY_EXPORT cuda_error cuLibraryLoadData(void **library) {
    return load("cuLibraryLoadData", library);
}
DRY_ALSO(cuLibraryLoadData, cuLibraryLoadFromFile);
DRY_ALSO(cuLibraryLoadData, cudaLibraryLoadData);
DRY_ALSO(cuLibraryLoadData, cudaLibraryLoadFromFile);

DRY_EXPORT cuda_error cuLibraryGetModule(void **module) {
    *module = &any_module;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuModuleGetFunction(device_symbol **kernel, void *module, const char *name) {
    *kernel = define(NULL, spool_keep_string(name), 0);
    return *kernel ? CUDA_OK : CUDA_OUT_OF_MEMORY;
}
DRY_ALSO(cuModuleGetFunction, cuLibraryGetKernel);
DRY_ALSO(cuModuleGetFunction, cudaLibraryGetKernel);

DRY_EXPORT cuda_error cuModuleGetLoadingMode(int *mode) {
    enum { LAZY = 2 };
    *mode = LAZY;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuLinkCreate_v2(unsigned count, void *options, void *values, void **link) {
    return cuLibraryGetModule(link);
}

DRY_EXPORT cuda_error cuLinkComplete(void *link, void **code, size_t *bytes) {
    SET_IF_WANTED(bytes, sizeof any_module);
    return cuLibraryGetModule(code);
}

static cuda_error ignore(void) {
    return CUDA_OK;
}
DRY_ALSO(ignore, cuLinkAddData_v2);
DRY_ALSO(ignore, cuLinkAddFile_v2);
DRY_ALSO(ignore, cuLinkDestroy);
DRY_ALSO(ignore, cuModuleUnload);
DRY_ALSO(ignore, cuLibraryUnload);
DRY_ALSO(ignore, cudaLibraryUnload);

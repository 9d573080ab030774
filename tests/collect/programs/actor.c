/* A program for `record` and `ab` to trace. It acts out its arguments, each VERB or VERB=VALUE,
 * with the real NVTX and the CUPTI double. `repeat=N`, `fork` and `thread` apply to what follows
 * them, up to the matching `end`. */
#include <cupti.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/collect/programs/second.h"
#include "tests/doubles/cupti_feed.h"

enum { STREAM = 7 };

static nvtxRangeId_t started;

static unsigned number(const char *value) {
    return (unsigned)strtoul(value, NULL, 10);
}

static void expect(int actual, int expected) {
    if (actual != expected) {
        fprintf(stderr, "actor: NVTX returned %d, not %d\n", actual, expected);
        exit(EXIT_FAILURE);
    }
}

static nvtxEventAttributes_t event(int type, nvtxMessageValue_t message) {
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = type,
                                   .message = message};
}

static void use_every_form(void) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("domain");
    nvtxEventAttributes_t ascii =
        event(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){.ascii = "ascii"});
    nvtxEventAttributes_t wide = event(
        NVTX_MESSAGE_TYPE_UNICODE, (nvtxMessageValue_t){.unicode = L"wide \u00e9\u4e16\U0001F600"});
    nvtxEventAttributes_t registered =
        event(NVTX_MESSAGE_TYPE_REGISTERED,
              (nvtxMessageValue_t){.registered = nvtxDomainRegisterStringW(domain, L"registered")});
    expect(nvtxRangePushEx(&ascii), 0);
    expect(nvtxRangePushW(wide.message.unicode), 1);
    expect(nvtxDomainRangePushEx(domain, &registered), 0);
    nvtxMarkA("mark");
    expect(nvtxRangePop(), 1);
    expect(nvtxRangePop(), 0);
    expect(nvtxRangePop() < 0, true);
    expect(nvtxDomainRangePop(nvtxDomainCreateW(L"domain")), 0);
    nvtxRangeEnd(nvtxRangeStartEx(&wide));
    nvtxRangeEnd(nvtxRangeStartW(wide.message.unicode));
    nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &ascii));
    nvtxRangeEnd(nvtxRangeStartA(NULL));
    nvtxRangeEnd(123456);
    /* Adds no range. */
    nvtxDomainHandle_t of_cub = nvtxDomainCreateA("CCCL");
    nvtxDomainRangePushEx(of_cub, &ascii);
    nvtxDomainRangePop(of_cub);
}

/* With `inner`, the runtime call leaves a record of its driver call too. */
static void launch(const char *outer, const char *inner, const char *kernel) {
    cupti_feed_call call = cupti_feed_begin(outer);
    cupti_feed_call launcher = inner ? cupti_feed_begin(inner) : call;
    cupti_feed_kernel(launcher, STREAM, kernel);
    if (inner) {
        cupti_feed_end(launcher);
    }
    cupti_feed_end(call);
}

static void copy(const char *name, cupti_feed_memory from, cupti_feed_memory to, unsigned bytes) {
    cupti_feed_call call = cupti_feed_begin(name);
    cupti_feed_copy(call, STREAM, from, to, bytes);
    if (!strstr(name, "Async")) {
        cupti_feed_wait();
    }
    cupti_feed_end(call);
}

static void lend_elsewhere(uint8_t **buffer, size_t *size, size_t *most_records) {
    *size = 1 << 16;
    *buffer = calloc(1, *size);
    *most_records = 0;
}

static void take_elsewhere(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                           size_t valid_bytes) {
    (void)context, (void)stream, (void)buffer, (void)size, (void)valid_bytes;
}

#define ON(name) if (strcmp(verb, name) == 0)

static void act_on_gpu(const char *verb, const char *value) {
    cupti_feed_initialize();
    ON("device") {
        cupti_feed_set_device(number(value));
    }
    ON("kernel") {
        launch("cudaLaunchKernel", NULL, value);
    }
    ON("nested") {
        launch("cudaLaunchKernel", "cuLaunchKernel", value);
    }
    ON("driver") {
        launch("cuLaunchKernel", NULL, value);
    }
    ON("download") {
        copy("cudaMemcpy", CUPTI_FEED_DEVICE, CUPTI_FEED_PAGEABLE, number(value));
    }
    ON("upload") {
        copy("cudaMemcpyAsync", CUPTI_FEED_PINNED, CUPTI_FEED_DEVICE, number(value));
    }
    ON("memset") {
        cupti_feed_call call = cupti_feed_begin("cudaMemsetAsync");
        cupti_feed_memset(call, STREAM, number(value));
        cupti_feed_end(call);
    }
    ON("sync") {
        cupti_feed_call call = cupti_feed_begin("cudaDeviceSynchronize");
        cupti_feed_wait();
        cupti_feed_end(call);
    }
    ON("reset") {
        cupti_feed_end(cupti_feed_begin("cudaDeviceReset"));
    }
    ON("steal") {
        cuptiActivityRegisterCallbacks(lend_elsewhere, take_elsewhere);
    }
}

static void act_on_host(const char *verb, const char *value) {
    ON("push") {
        nvtxRangePushA(value);
    }
    ON("pop") {
        nvtxRangePop();
    }
    ON("pop-elsewhere") {
        second_pop();
    }
    ON("start") {
        started = nvtxRangeStartA(value);
    }
    ON("stop") {
        nvtxRangeEnd(started);
    }
    ON("every-form") {
        use_every_form();
    }
    ON("sleep") {
        usleep(number(value) * 1000);
    }
    ON("touch") {
        fclose(fopen(value, "w"));
    }
    ON("await") {
        while (access(value, F_OK) != 0) {
            usleep(2000);
        }
    }
    ON("close-all") {
        for (int descriptor = 3; descriptor < 256; descriptor++) {
            close(descriptor);
        }
    }
    ON("exit") {
        exit((int)number(value));
    }
    ON("_exit") {
        _exit(0);
    }
    ON("kill") {
        raise(SIGKILL);
    }
}

static char **act(char **words);

static void *act_in_thread(void *words) {
    return act(words);
}

static bool opens_block(const char *word) {
    return strncmp(word, "repeat=", 7) == 0 || strcmp(word, "fork") == 0 ||
           strcmp(word, "thread") == 0;
}

static char **act_block(const char *verb, const char *value, char **body) {
    ON("repeat") {
        for (unsigned i = 0; i < number(value); i++) {
            act(body);
        }
    }
    ON("fork") {
        if (fork() == 0) {
            act(body);
            exit(0);
        }
        wait(NULL);
    }
    ON("thread") {
        pthread_t thread;
        pthread_create(&thread, NULL, act_in_thread, body);
        pthread_join(thread, NULL);
    }
    for (int depth = 1; depth > 0; body++) {
        depth += opens_block(*body) - (strcmp(*body, "end") == 0);
    }
    return body;
}

static char **act(char **words) {
    while (*words && strcmp(*words, "end") != 0) {
        char verb[32];
        size_t length = strcspn(*words, "=");
        const char *value = *words + length + ((*words)[length] == '=');
        snprintf(verb, sizeof verb, "%.*s", (int)length, *words);
        if (opens_block(*words++)) {
            words = act_block(verb, value, words);
        } else if (strncmp(verb, "gpu.", 4) == 0) {
            act_on_gpu(verb + 4, value);
        } else {
            act_on_host(verb, value);
        }
    }
    return words;
}

int main(int argc, char **argv) {
    (void)argc;
    act(argv + 1);
    return 0;
}

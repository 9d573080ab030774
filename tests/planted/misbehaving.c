/* A user's suite whose `suspect` variant makes the mistake that its `mistake` parameter names. The
 * suite's own declaration has the flaw that $KGATE_PLANT names. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "kgate_kernel.h"

enum { COUNT = 64 };

typedef struct {
    float *out;
    int count;
} number_args;

KG_KERNEL(number, number_args) {
    if (KG_THREAD_INDEX < args.count) {
        args.out[KG_THREAD_INDEX] = (float)KG_THREAD_INDEX;
    }
}

/* Right only if thread i runs after thread i - 1. */
KG_KERNEL(number_in_order, number_args) {
    int64_t i = KG_THREAD_INDEX;
    if (i < args.count) {
        args.out[i] = i == 0 ? 0 : args.out[i - 1] + 1;
    }
}

KG_KERNEL(undeclared_barrier, number_args) {
    (void)args;
    kg_sync_threads();
}

KG_SYNC_KERNEL(divergent_shuffle, number_args) {
    if (threadIdx.x < 16) {
        args.out[threadIdx.x] = kg_warp_sum(1);
    }
}

KG_DECLARE_KERNEL(number, number_args);
KG_DECLARE_KERNEL(number_in_order, number_args);
KG_DECLARE_KERNEL(undeclared_barrier, number_args);
KG_DECLARE_KERNEL(divergent_shuffle, number_args);

typedef struct {
    float *kept; /* an output buffer that the variants share */
} misbehaving_state;

static bool makes(kg_case *c, const char *mistake) {
    return kg_param_is(c, "mistake", mistake);
}

static void *setup(kg_case *c) {
    misbehaving_state *s = kg_host_alloc(c, 1, sizeof *s);
    float *kept = kg_alloc(c, COUNT, sizeof *kept);
    if (kg_ok(c) && makes(c, "setup-crash")) {
        raise(SIGABRT);
    }
    if (makes(c, "skip")) {
        kg_skip(c, "too large; try --set mistake=none");
    }
    if (kg_ok(c)) {
        s->kept = kept;
    }
    return s;
}

static void give(kg_case *c, const void *data, bool on_host) {
    kg_output(c, "y", (kg_view){data, KG_F32, KG_SHAPE(COUNT), .on_host = on_host});
}

static void sound(kg_case *c, void *state) {
    float *out = makes(c, "stale-kept") ? ((misbehaving_state *)state)->kept : NULL;
    float *fresh = kg_alloc(c, COUNT, sizeof *fresh);
    out = out ? out : fresh;
    number(c, kg_grid_for(COUNT), (number_args){out, COUNT});
    give(c, out, false);
    kg_free(c, fresh);
}

static void misuse_process(kg_case *c) {
    if (makes(c, "crash") || (makes(c, "timed-crash") && !kg_checking(c))) {
        raise(SIGABRT);
    }
    if (makes(c, "exit")) {
        _exit(0);
    }
    if (makes(c, "chatter")) {
        puts("a suite's own chatter");
    }
    while (makes(c, "hang")) {
        puts("hanging");
        fflush(stdout);
        pause();
    }
}

static void misuse_device(kg_case *c, float *out) {
    number_args args = {out, COUNT};
    float host[COUNT + 1] = {0};
    if (makes(c, "wide-block")) {
        number(c, (kg_grid){{1, 1, 1}, {2048, 1, 1}, 0}, args);
    } else if (makes(c, "much-shared")) {
        number(c, (kg_grid){{1, 1, 1}, {64, 1, 1}, 1 << 20}, args);
    } else if (makes(c, "overrun")) {
        number(c, kg_grid_for(COUNT), (number_args){out, COUNT + 1});
    } else if (makes(c, "long-upload")) {
        kg_upload(c, out, host, sizeof host);
    } else if (makes(c, "host-access") && out) {
        *(volatile float *)out = 0;
    } else if (makes(c, "double-free")) {
        kg_free(c, out);
    } else if (makes(c, "open-range")) {
        kg_range_push(c, "unclosed");
    } else if (makes(c, "barrier")) {
        undeclared_barrier(c, kg_grid_for(COUNT), args);
    } else if (makes(c, "shuffle")) {
        divergent_shuffle(c, kg_grid_for(COUNT), args);
    }
}

static void suspect(kg_case *c, void *state) {
    misuse_process(c);
    float *out = kg_alloc(c, COUNT, sizeof *out);
    if (makes(c, "race")) {
        number_in_order(c, kg_grid_for(COUNT), (number_args){out, COUNT});
    } else if (!makes(c, "stale")) {
        number(c, kg_grid_for(COUNT), (number_args){out, COUNT});
    }
    if (makes(c, "no-wait")) {
        static float arriving[COUNT];
        float read_early[COUNT];
        kg_download(c, arriving, out, sizeof arriving);
        give(c, memcpy(read_early, arriving, sizeof arriving), true);
    } else if (!makes(c, "no-output")) {
        give(c, makes(c, "stale-kept") ? ((misbehaving_state *)state)->kept : out, false);
    }
    misuse_device(c, out);
    kg_free(c, out);
}

static void reference(kg_case *c, void *state) {
    (void)state;
    double *y = kg_expected(c, "y", KG_SHAPE(COUNT));
    for (int i = 0; y && i < COUNT; i++) {
        y[i] = i;
    }
}

static const kg_param params[] = {
    {"mistake", KG_PARAM_CHOICE, "none", "none", 0, 0, NULL,
     "none|skip|chatter|crash|timed-crash|setup-crash|exit|hang|stale|stale-kept|no-output|race|"
     "no-wait|wide-block|much-shared|overrun|long-upload|host-access|double-free|open-range|"
     "barrier|shuffle"},
    {0},
};

static kg_variant variants[] = {
    {"baseline", NULL, sound}, {"suspect", NULL, suspect}, {"last", NULL, sound}, {0}};

/* Writable under its public name, so that one build can show every flaw. */
KG_EXPORT kg_suite flawed_suite __asm__("kgate_suite") = {
    KG_INTERFACE_VERSION, "misbehaving", NULL, params, variants, setup, reference};

__attribute__((constructor)) static void plant_flaw(void) {
    const char *flaw = getenv("KGATE_PLANT");
    flaw = flaw ? flaw : "";
    flawed_suite.interface_version += strcmp(flaw, "version") == 0;
    flawed_suite.setup = strcmp(flaw, "setup") == 0 ? NULL : setup;
    flawed_suite.reference = strcmp(flaw, "reference") == 0 ? NULL : reference;
    flawed_suite.name = strcmp(flaw, "name") == 0 ? "a/b" : flawed_suite.name;
    flawed_suite.name = strcmp(flaw, "built-in") == 0 ? "pos-embed" : flawed_suite.name;
    variants[0].name = strcmp(flaw, "baseline") == 0 ? "first" : variants[0].name;
    variants[1].run = strcmp(flaw, "run") == 0 ? NULL : suspect;
}

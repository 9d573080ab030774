/* Convolutions on cuDNN. Each shape keeps the first engine that could be set up, fitted and ran,
 * unless another wins a race against it at the first call. */
#include <inttypes.h>
#include <stdio.h>

#include "device/cuda/context.h"
#include "device/cuda/conv_choices.h"
#include "device/cuda/conv_race.h"

struct conv_state {
    cudnn_calls calls;
    cudnnHandle_t handle;
    ARRAY(conv_plan) plans;
    file_path choices;
};

void cuda_conv_close(backend_context *context) {
    struct conv_state *state = context->conv;
    if (!state) {
        return;
    }
    for (size_t i = 0; i < state->plans.count; i++) {
        conv_plan_free(&state->calls, &state->plans.items[i]);
    }
    if (state->handle) {
        state->calls.destroy_handle(state->handle);
    }
    ARRAY_FREE(&state->plans);
    free(state);
    context->conv = NULL;
}

static status create_handle(struct conv_state *state, cudaStream_t stream, failure *why) {
    const cudnn_calls *calls = &state->calls;
    cudnnHandle_t handle = NULL;
    TRY(cudnn_calls_load(&state->calls, why));
    TRY(cudnn_check(calls, calls->create_handle(&handle), "did not start", why));
    state->handle = handle;
    return cudnn_check(calls, calls->set_stream(handle, stream), "stream", why);
}

static status start(backend_context *context, failure *why) {
    context->conv = calloc(1, sizeof *context->conv);
    if (!context->conv) {
        return FAIL_MEMORY(why);
    }
    status outcome = create_handle(context->conv, context->stream, why);
    if (outcome != STATUS_OK) {
        cuda_conv_close(context);
        return outcome;
    }
    conv_choices_open(context->index, context->conv->calls.version(), &context->conv->choices);
    return STATUS_OK;
}

static status find_plan(struct conv_state *state, const conv_key *key, conv_plan **found,
                        failure *why) {
    for (size_t i = 0; i < state->plans.count; i++) {
        if (memcmp(&state->plans.items[i].key, key, sizeof *key) == 0) {
            *found = &state->plans.items[i];
            return STATUS_OK;
        }
    }
    conv_plan plan = {.key = *key};
    status outcome = conv_plan_describe(&state->calls, state->handle, &plan, why);
    if (outcome == STATUS_OK && !ARRAY_APPEND(&state->plans, plan)) {
        outcome = FAIL_MEMORY(why);
    }
    if (outcome != STATUS_OK) {
        conv_plan_free(&state->calls, &plan);
        return outcome;
    }
    *found = &state->plans.items[state->plans.count - 1];
    return STATUS_OK;
}

/* False if there is no choice. One that no longer fits is ignored, by every process alike. */
static bool adopt_choice(const struct conv_state *state, conv_plan *plan) {
    size_t position = 0;
    int64_t index = 0;
    if (!conv_choice_read(&state->choices, &plan->key, &position, &index)) {
        return false;
    }
    conv_engine chosen;
    if (position > plan->engine.position &&
        conv_plan_rival(&state->calls, state->handle, plan, position, &chosen)) {
        conv_engine *dropped = chosen.index == index ? &plan->engine : &chosen;
        cudnn_discard(&state->calls, &dropped->execution);
        plan->engine = chosen.index == index ? chosen : plan->engine;
    }
    return true;
}

/* A traced process never races, since that would be counted. Nor does one that could not tell the
 * others who won. FP32, which has no tensor cores, serves only to check results. */
static void settle(const backend_context *context, conv_plan *plan, cudnnBackendDescriptor_t pack) {
    const struct conv_state *state = context->conv;
    plan->settled = true;
    if (!plan->engine.tensor_cores || adopt_choice(state, plan) || context->collector ||
        !conv_choices_writable(&state->choices)) {
        return;
    }
    conv_engine winner =
        conv_race(&(conv_track){&state->calls, state->handle, context->stream, pack}, plan);
    conv_choice_write(&state->choices, &plan->key, &winner);
    (void)adopt_choice(state, plan);
}

static status execute(const backend_context *context, conv_plan *plan, const kg_conv_args *args,
                      const workspace_source *source, failure *why) {
    static const int64_t ids[] = {CONV_X + 1, CONV_WEIGHT + 1, CONV_OUT + 1};
    const void *addresses[] = {args->x, args->weight, args->out};
    void *workspace = NULL;
    if (plan->workspace_bytes > 0) {
        workspace = source->borrow(source->lender, (size_t)plan->workspace_bytes);
        if (!workspace) {
            return FAIL(why, STATUS_UNAVAILABLE,
                        "engine %" PRId64 " needs %" PRId64
                        " bytes of workspace, which are not free",
                        plan->engine.index, plan->workspace_bytes);
        }
    }
    const cudnn_attribute attributes[] = {
        {CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, CONV_TENSORS, ids},
        {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, CONV_TENSORS, addresses},
        {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &workspace},
        {0},
    };
    const cudnn_calls *calls = &context->conv->calls;
    cudnnBackendDescriptor_t pack = NULL;
    TRY(cudnn_build(calls, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, "variant pack", attributes, &pack,
                    why));
    if (!plan->settled) {
        settle(context, plan, pack);
    }
    status outcome = cudnn_check(
        calls, calls->execute(context->conv->handle, plan->engine.execution, pack), "execute", why);
    cudnn_discard(calls, &pack);
    return outcome;
}

static status run(backend_context *context, const conv_key *key, const kg_conv_args *args,
                  const workspace_source *source, failure *why) {
    if (!context->conv) {
        TRY(start(context, why));
    }
    struct conv_state *state = context->conv;
    conv_plan *plan = NULL;
    TRY(find_plan(state, key, &plan, why));
    failure refusal;
    if (!plan->engine.execution) {
        failure_set(&refusal, "its heuristics offer none");
    }
    while (!plan->engine.execution || execute(context, plan, args, source, &refusal) != STATUS_OK) {
        if (plan->engine.execution) {
            /* An earlier call may still be running on the plan that is about to go. This also
             * ends the search when the fault lies with earlier work, not with the engine. */
            TRY(cuda_check(cudaStreamSynchronize(context->stream), "queued GPU work failed", why));
        }
        if (conv_plan_advance(&state->calls, state->handle, plan, &refusal) != STATUS_OK) {
            return FAIL(why, STATUS_UNAVAILABLE, "no cuDNN engine can run it; the last refusal: %s",
                        refusal.message);
        }
    }
    return STATUS_OK;
}

status cuda_conv(backend_context *context, const kg_conv_args *args,
                 const workspace_source *workspace, failure *why) {
    conv_key key = conv_key_of(args);
    status outcome = run(context, &key, args, workspace, why);
    if (outcome != STATUS_OK) {
        char shape[CONV_KEY_TEXT_BYTES];
        conv_key_format(&key, shape, sizeof shape);
        failure_prefix(why, "convolution %s", shape);
    }
    return outcome;
}

void cuda_conv_describe(const backend_context *context, fact_receiver *receive, void *receiver) {
    const struct conv_state *state = context->conv;
    if (!state) {
        return;
    }
    char value[96];
    size_t version = state->calls.version();
    snprintf(value, sizeof value, "%zu.%zu.%zu", version / 10000, version / 100 % 100,
             version % 100);
    receive(receiver, "cudnn_version", value);
    for (size_t i = 0; i < state->plans.count; i++) {
        const conv_plan *plan = &state->plans.items[i];
        if (plan->engine.execution) {
            char key[CONV_KEY_TEXT_BYTES] = "cudnn_engine ";
            conv_key_format(&plan->key, key + strlen(key), sizeof key - strlen(key));
            snprintf(value, sizeof value, "%" PRId64 " (proposal %zu), %s, workspace %" PRId64,
                     plan->engine.index, plan->engine.position + 1,
                     plan->engine.tensor_cores ? "tensor cores" : "no tensor cores",
                     plan->workspace_bytes);
            receive(receiver, key, value);
        }
    }
}

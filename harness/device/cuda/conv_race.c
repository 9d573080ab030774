#include "device/cuda/conv_race.h"

#include "device/cuda/context.h"

enum { MOST_RUNNERS = 4, MOST_CONSIDERED = 12, LAPS = 5, MOST_NODES = 32 };
/* Within this, the heuristic's order is a better guide than a few timings. */
#define LEAST_GAIN 1.03F

/* How many kernels, memsets and so on one execution queues. */
typedef struct {
    unsigned of_type[cudaGraphNodeTypeCount];
} queued_work;

static status run_once(const conv_track *track, const conv_engine *engine, failure *why) {
    return cudnn_check(track->calls,
                       track->calls->execute(track->handle, engine->execution, track->pack),
                       "execute", why);
}

static status count_nodes(cudaGraph_t graph, queued_work *work, failure *why) {
    cudaGraphNode_t nodes[MOST_NODES];
    size_t count = MOST_NODES;
    TRY(CUDA_CALL(why, cudaGraphGetNodes, graph, nodes, &count));
    *work = (queued_work){0};
    for (size_t i = 0; i < count; i++) {
        enum cudaGraphNodeType type;
        TRY(CUDA_CALL(why, cudaGraphNodeGetType, nodes[i], &type));
        work->of_type[type < cudaGraphNodeTypeCount ? type : cudaGraphNodeTypeEmpty]++;
    }
    return count < MOST_NODES ? STATUS_OK : FAIL(why, STATUS_UNAVAILABLE, "too many nodes");
}

/* The first run loads the engine's code, which a capture may not do. */
static status observe(const conv_track *track, const conv_engine *engine, queued_work *work,
                      failure *why) {
    TRY(run_once(track, engine, why));
    TRY(CUDA_CALL(why, cudaStreamBeginCapture, track->stream, cudaStreamCaptureModeThreadLocal));
    status ran = run_once(track, engine, why);
    cudaGraph_t graph = NULL;
    TRY(CUDA_CALL(why, cudaStreamEndCapture, track->stream, &graph));
    status outcome = ran == STATUS_OK ? count_nodes(graph, work, why) : ran;
    (void)cudaGraphDestroy(graph);
    return outcome;
}

/* An engine that cannot be set up, run or observed only stays out. */
static size_t enter_runners(const conv_track *track, const conv_plan *plan, conv_engine *runners) {
    queued_work wanted, work;
    failure refusal;
    size_t count = 0;
    runners[count++] = plan->engine;
    if (observe(track, &plan->engine, &wanted, &refusal) != STATUS_OK) {
        return count;
    }
    for (size_t step = 1; step <= MOST_CONSIDERED && count < MOST_RUNNERS; step++) {
        conv_engine rival;
        if (conv_plan_rival(track->calls, track->handle, plan, plan->engine.position + step,
                            &rival) &&
            observe(track, &rival, &work, &refusal) == STATUS_OK &&
            memcmp(&work, &wanted, sizeof work) == 0) {
            runners[count++] = rival;
        } else if (rival.execution) {
            (void)cudaStreamSynchronize(track->stream);
            cudnn_discard(track->calls, &rival.execution);
        }
    }
    return count;
}

/* The runners take turns, so that a change of clocks meets all alike. An untimed run ahead of each
 * timed one keeps the GPU busy while that is queued. */
static status time_laps(const conv_track *track, const conv_engine *runners, size_t count,
                        const cudaEvent_t marks[2], float *best_ms, failure *why) {
    for (size_t turn = 0; turn < LAPS * count; turn++) {
        size_t runner = turn % count;
        for (int mark = 0; mark < 2; mark++) {
            TRY(run_once(track, &runners[runner], why));
            TRY(CUDA_CALL(why, cudaEventRecord, marks[mark], track->stream));
        }
        float ms = 0;
        TRY(CUDA_CALL(why, cudaEventSynchronize, marks[1]));
        TRY(CUDA_CALL(why, cudaEventElapsedTime, &ms, marks[0], marks[1]));
        best_ms[runner] = turn < count || ms < best_ms[runner] ? ms : best_ms[runner];
    }
    return STATUS_OK;
}

static status time_runners(const conv_track *track, const conv_engine *runners, size_t count,
                           float *best_ms, failure *why) {
    cudaEvent_t marks[2];
    TRY(CUDA_CALL(why, cudaEventCreate, &marks[0]));
    status outcome = CUDA_CALL(why, cudaEventCreate, &marks[1]);
    if (outcome == STATUS_OK) {
        outcome = time_laps(track, runners, count, marks, best_ms, why);
        (void)cudaEventDestroy(marks[1]);
    }
    (void)cudaEventDestroy(marks[0]);
    return outcome;
}

conv_engine conv_race(const conv_track *track, const conv_plan *plan) {
    conv_engine runners[MOST_RUNNERS];
    float best_ms[MOST_RUNNERS] = {0};
    failure fault;
    size_t count = enter_runners(track, plan, runners);
    bool timed = count > 1 && time_runners(track, runners, count, best_ms, &fault) == STATUS_OK;
    (void)cudaStreamSynchronize(track->stream);
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        if (timed && best_ms[i] < best_ms[best] && best_ms[i] * LEAST_GAIN < best_ms[0]) {
            best = i;
        }
        cudnn_discard(track->calls, &runners[i].execution);
    }
    runners[best].execution = NULL;
    return runners[best];
}

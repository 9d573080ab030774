/* An ordinary CUDA program that plays the scene which its argument names. It exits with 1 when
 * CUDA answers otherwise than a GPU would. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels.h"

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) EXPECT((call) == 0)
#define GIB ((size_t)1 << 30)
/* A function of a library that is opened by name, as Triton and ONNX Runtime do. */
#define FOUND(library, function) (__extension__(__typeof__(function) *) find(library, #function))

static void *find(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW);
    void *function = handle ? dlsym(handle, name) : NULL;
    EXPECT(function);
    return function;
}

static void *allocate(size_t bytes) {
    void *memory = NULL;
    OK(cudaMalloc(&memory, bytes));
    return memory;
}

static void launch(cudaStream_t stream) {
    launch_scale(1, 32, 0, stream);
    OK(cudaGetLastError());
}

static cudaStream_t new_stream(void) {
    cudaStream_t stream = NULL;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void copies(void) {
    const int sent[4] = {1, 2, 3, 4};
    int *first = allocate(sizeof sent);
    int *second = allocate(sizeof sent);
    int *pinned = NULL;
    float weight = 0;
    OK(cudaMallocHost((void **)&pinned, sizeof sent));
    cudaStream_t stream = new_stream();
    nvtxRangePushA("step");
    OK(cudaMemcpy(first, sent, sizeof sent, cudaMemcpyHostToDevice));
    OK(cudaMemcpyAsync(second, first, sizeof sent, cudaMemcpyDefault, stream));
    OK(cudaMemsetAsync(second, 0xff, sizeof *second, stream));
    launch(stream);
    OK(cudaMemcpyAsync(pinned, second, sizeof sent, cudaMemcpyDeviceToHost, stream));
    OK(cudaStreamSynchronize(stream));
    nvtxRangePop();
    EXPECT(pinned[0] == -1 && pinned[3] == 4);
    OK(cudaMemcpyToSymbol(weights_symbol(), &(float){2}, sizeof weight, 4, cudaMemcpyDefault));
    OK(cudaMemcpyFromSymbol(&weight, weights_symbol(), sizeof weight, 4, cudaMemcpyDefault));
    EXPECT(weight == 2);
    EXPECT(cudaMemcpy(first + 1, sent, sizeof sent, cudaMemcpyDefault) == cudaErrorInvalidValue);
}

static void memory(void) {
    char *large = allocate(60 * GIB);
    void *more = NULL;
    char last = 0;
    OK(cudaMemset(large + 60 * GIB - 1, 7, 1));
    OK(cudaMemcpy(&last, large + 60 * GIB - 1, 1, cudaMemcpyDefault));
    EXPECT(last == 7);
    OK(cudaMemset(large, 1, 60 * GIB));
    OK(cudaMemcpy(large, large + 30 * GIB, 30 * GIB, cudaMemcpyDefault));
    EXPECT(cudaMalloc(&more, 30 * GIB) == cudaErrorMemoryAllocation);
    EXPECT(cudaMalloc(&more, SIZE_MAX) == cudaErrorMemoryAllocation);
    EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);
    OK(cudaFree(large));
    allocate(70 * GIB);
    struct rusage usage;
    OK(getrusage(RUSAGE_SELF, &usage));
    EXPECT(usage.ru_maxrss < 512L * 1024);
}

static void large_copy(void) {
    enum { BYTES = 2 << 20 };
    static char host[BYTES] = {5};
    char *device = allocate(BYTES);
    OK(cudaMemcpy(device, host, BYTES, cudaMemcpyDefault));
    OK(cudaMemcpy(host, device, BYTES, cudaMemcpyDefault));
    printf("got %d\n", host[0]);
}

static void count_call(void *calls) {
    ++*(int *)calls;
}

static void graph(void) {
    cudaStream_t stream = new_stream();
    cudaStream_t side = new_stream();
    char *buffer = allocate(16);
    cudaEvent_t fork_point = NULL;
    cudaGraph_t captured = NULL;
    cudaGraphExec_t runnable = NULL;
    int calls = 0;
    OK(cudaEventCreate(&fork_point));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch(stream);
    OK(cudaEventRecord(fork_point, stream));
    OK(cudaStreamWaitEvent(side, fork_point, 0));
    launch(side);
    OK(cudaMemcpyAsync(buffer, buffer + 8, 8, cudaMemcpyDefault, side));
    OK(cudaEventRecord(fork_point, side));
    OK(cudaStreamWaitEvent(stream, fork_point, 0));
    OK(cudaLaunchHostFunc(stream, count_call, &calls));
    OK(cudaStreamEndCapture(stream, &captured));
    OK(cudaGraphInstantiate(&runnable, captured, 0));
    OK(cudaGraphDestroy(captured));
    for (int i = 0; i < 3; i++) {
        nvtxRangePushA("step");
        OK(cudaGraphLaunch(runnable, stream));
        nvtxRangePop();
    }
    EXPECT(calls == 3);
    launch(side);

    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT(cudaStreamSynchronize(stream) == cudaErrorStreamCaptureUnsupported);
    EXPECT(cudaStreamEndCapture(stream, &captured) == cudaErrorStreamCaptureInvalidated);
}

/* As nvcc names it under --default-stream per-thread. */
extern __typeof__(cudaLaunchKernel) cudaLaunchKernel_ptsz;

static void per_thread(void) {
    const dim3 one = {1, 1, 1};
    cudaGraph_t captured = NULL;
    cudaGraphExec_t runnable = NULL;
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    OK(cudaLaunchKernel_ptsz(scale_kernel(), one, one, (void *[]){&captured}, 0, NULL));
    OK(cudaStreamEndCapture(cudaStreamPerThread, &captured));
    OK(cudaGraphInstantiate(&runnable, captured, 0));
    OK(cudaGraphLaunch(runnable, NULL));
    OK(cudaGraphLaunch(runnable, NULL));
}

static void limits(void) {
    launch_scale(1, 2048, 0, NULL);
    EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration);
    launch_scale(1, 32, 200 * 1024, NULL);
    EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
    OK(cudaFuncSetAttribute(scale_kernel(), cudaFuncAttributeMaxDynamicSharedMemorySize,
                            200 * 1024));
    launch_scale(1, 32, 200 * 1024, NULL);
    OK(cudaGetLastError());
}

static void timing(void) {
    cudaEvent_t marks[2];
    for (int i = 0; i < 2; i++) {
        launch(NULL);
        OK(cudaEventCreate(&marks[i]));
        OK(cudaEventRecord(marks[i], NULL));
    }
    float ms = 0;
    OK(cudaEventSynchronize(marks[1]));
    OK(cudaEventElapsedTime(&ms, marks[0], marks[1]));
    EXPECT(ms > 0);
    printf("%f\n", (double)ms);
}

static void *launch_many(void *unused) {
    cudaStream_t stream = new_stream();
    for (int i = 0; i < 500; i++) {
        OK(cudaFree(allocate(100)));
        launch(stream);
    }
    return unused;
}

static void threads(void) {
    pthread_t workers[4];
    for (size_t i = 0; i < 4; i++) {
        OK(pthread_create(&workers[i], NULL, launch_many, NULL));
    }
    for (size_t i = 0; i < 4; i++) {
        OK(pthread_join(workers[i], NULL));
    }
}

static void await_child(void) {
    int how = 0;
    EXPECT(wait(&how) > 0 && how == 0);
}

static void ranks(void) {
    for (int rank = 0; rank < 3; rank++) {
        if (fork() == 0) {
            OK(cudaSetDevice(rank));
            for (int i = 0; i <= rank; i++) {
                launch(NULL);
            }
            _exit(0);
        }
        await_child();
    }
    EXPECT(cudaSetDevice(3) == cudaErrorInvalidDevice);
    if (fork() == 0) {
        _exit(cudaSetDevice(0) == cudaErrorInitializationError ? 0 : 1);
    }
    await_child();
}

static void driver(void) {
    CUmodule module = NULL;
    CUfunction kernel = NULL;
    __typeof__(cuLaunchKernel) *launch_kernel = NULL;
    OK(FOUND("libcuda.so.1", cuInit)(0));
    OK(FOUND("libcuda.so", cuModuleLoadData)(&module, "code"));
    OK(FOUND("libcuda.so.1", cuModuleGetFunction)(&kernel, module, "triton_fused"));
    OK(cudaGetDriverEntryPointByVersion("cuLaunchKernel", (void **)&launch_kernel, 12000, 0, NULL));
    OK(launch_kernel(kernel, 1, 1, 1, 32, 1, 1, 0, NULL, NULL, NULL));
    OK(FOUND("libcudart.so", cudaDeviceSynchronize)());

    unsigned gpus = 0;
    OK((__extension__(int (*)(unsigned *))
            find("libnvidia-ml.so.1", "nvmlDeviceGetCount_v2"))(&gpus));
    printf("%u GPUs\n", gpus);
}

/* A program may well ignore the errors of these. */
static void unmodelled(void) {
    cudaGraph_t built = NULL;
    launch(NULL);
    cudaGraphCreate(&built, 0);
    FOUND("libcudart.so", cudaMemcpy3D)(NULL);
    FOUND("libcuda.so.1", cuArrayDestroy)(NULL);
}

static void careless(void) {
    cudaSetDevice(0);
    launch_scale(1, 32, 0, NULL);
}

static void idle(void) {
    allocate(1);
}

static void crash(void) {
    launch(NULL);
    puts("last words");
    fflush(stdout);
    abort();
}

int main(int count, char **words) {
#define SCENE(name)                                                                                \
    { #name, name }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(copies), SCENE(memory),     SCENE(large_copy), SCENE(graph),
                  SCENE(limits), SCENE(timing),     SCENE(threads),    SCENE(ranks),
                  SCENE(driver), SCENE(unmodelled), SCENE(careless),   SCENE(idle),
                  SCENE(crash),  SCENE(per_thread)};
    for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(words[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}

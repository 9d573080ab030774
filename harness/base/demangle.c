#include "base/demangle.h"

#include <ctype.h>
#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"

/* The demangler keeps its work on the stack, so a name's length is limited. */
enum { LONGEST_MANGLED = 4096, MOST_HINTS = 2, LONGEST_SHORT_NAME = 100 };

/* Each back-reference can double a name, and the time to search it, so both have a budget. */
enum { LONGEST_DEMANGLED = 1 << 16, BUDGET_NS = 20000000 };

/* libsupc++'s demangler for signal handlers. It never allocates, so it can be left at any point.
 * It gives 0 on success. */
int demangle_in_pieces(const char *mangled, void (*take)(const char *, size_t, void *),
                       void *context) __asm__("__gcclibcxx_demangle_callback");

static _Thread_local struct {
    sigjmp_buf escape;
    volatile sig_atomic_t running;
} attempt;

typedef struct {
    char *bytes;
    size_t length;
} demangled;

static void give_up(int signal_number) {
    (void)signal_number;
    if (attempt.running) {
        siglongjmp(attempt.escape, 1); /* NOLINT(bugprone-signal-handler): see above */
    }
}

static void take_piece(const char *piece, size_t length, void *context) {
    demangled *whole = context;
    if (length > LONGEST_DEMANGLED - whole->length) {
        siglongjmp(attempt.escape, 1);
    }
    memcpy(whole->bytes + whole->length, piece, length);
    whole->length += length;
}

static bool demangle_on_timer(const char *name, timer_t timer, demangled *whole) {
    if (sigsetjmp(attempt.escape, true) != 0) {
        attempt.running = false;
        return false;
    }
    attempt.running = true;
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = BUDGET_NS}, NULL);
    int outcome = demangle_in_pieces(name, take_piece, whole);
    attempt.running = false;
    return outcome == 0;
}

static bool append_whole(text *to, const char *name) {
    struct sigevent alarm = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
    alarm._sigev_un._tid = gettid();
    timer_t timer;
    if (strlen(name) > LONGEST_MANGLED ||
        sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = give_up}, NULL) != 0 ||
        timer_create(CLOCK_THREAD_CPUTIME_ID, &alarm, &timer) != 0) {
        return false;
    }
    demangled whole = {malloc(LONGEST_DEMANGLED), 0};
    bool done = whole.bytes && demangle_on_timer(name, timer, &whole);
    timer_delete(timer);
    if (done) {
        text_append_bytes(to, whole.bytes, whole.length);
    }
    free(whole.bytes);
    return done;
}

/* "_ZN2at6native4fillIfEEvi" gives "at::native::fill". False when it has no such beginning. */
static bool append_leading_names(text *to, const char *mangled) {
    const char *at = mangled + 2;
    bool nested = *at == 'N';
    at += strspn(at, "NKL");
    size_t parts = 0;
    while (isdigit((unsigned char)*at) && (nested || parts == 0)) {
        char *name;
        size_t length = strtoul(at, &name, 10);
        if (length == 0 || strnlen(name, length) < length) {
            break;
        }
        if (!string_starts_with(name, "_GLOBAL__N")) {
            text_append(to, parts++ ? "::" : "");
            text_append_bytes(to, name, length);
        }
        at = name + length + (name[length] == 'L');
    }
    return parts > 0;
}

void demangle_append(text *to, const char *name) {
    if (!string_starts_with(name, "_Z") ||
        !(append_whole(to, name) || append_leading_names(to, name))) {
        text_append(to, name);
    }
}

typedef struct {
    const char *start;
    size_t length;
} word;

static bool in_identifier(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool word_is(word found, const char *string) {
    return strlen(string) == found.length && memcmp(found.start, string, found.length) == 0;
}

/* Words that most kernels' template arguments have, and that so tell none apart. */
static bool is_filler(word found) {
    static const char *const fillers[] = {"anonymous",
                                          "namespace",
                                          "unnamed",
                                          "lambda",
                                          "operator",
                                          "const",
                                          "unsigned",
                                          "signed",
                                          "void",
                                          "bool",
                                          "char",
                                          "short",
                                          "int",
                                          "long",
                                          "float",
                                          "double",
                                          "true",
                                          "false",
                                          "auto",
                                          "Half",
                                          "BFloat16",
                                          "__half",
                                          "__nv_bfloat16",
                                          "Array",
                                          "array",
                                          "TensorIterator",
                                          "TensorIteratorBase",
                                          "gpu_kernel_impl",
                                          "gpu_kernel_impl_nocast",
                                          "TrivialOffsetCalculator",
                                          "OffsetCalculator",
                                          "LoadWithCast",
                                          "StoreWithCast",
                                          "LoadWithoutCast",
                                          "StoreWithoutCast",
                                          "AUnaryFunctor",
                                          "BUnaryFunctor",
                                          "BinaryFunctor",
                                          "ReduceOp",
                                          "func_wrapper_t",
                                          "Scalar",
                                          "ArrayRef",
                                          "OpaqueType",
                                          "gpu_index_kernel"};
    for (size_t i = 0; i < COUNT_OF(fillers); i++) {
        if (word_is(found, fillers[i])) {
            return true;
        }
    }
    return isdigit((unsigned char)found.start[0]);
}

/* Gives the end of the bracket that opens at `at`, or of the string. */
static const char *skip_brackets(const char *at) {
    size_t depth = 0;
    do {
        depth += *at == '<' || *at == '(';
        depth -= *at == '>' || *at == ')';
        at++;
    } while (*at && depth > 0);
    return at;
}

/* Appends the first few telling names among the template arguments that open at `at`. */
static void append_hints(text *to, const char *at) {
    const char *end = skip_brackets(at);
    word hints[MOST_HINTS];
    size_t count = 0;
    while (at < end && count < MOST_HINTS) {
        word found = {at, 0};
        while (in_identifier(at[found.length])) {
            found.length++;
        }
        at = found.length > 0 ? at + found.length : *at == '(' ? skip_brackets(at) : at + 1;
        bool repeated = count > 0 && hints[0].length == found.length &&
                        memcmp(hints[0].start, found.start, found.length) == 0;
        if (found.length > 0 && *at != ':' && !repeated && !is_filler(found)) {
            text_append(to, count ? ", " : "<");
            text_append_bytes(to, found.start, found.length);
            hints[count++] = found;
        }
    }
    text_append(to, count ? ">" : "");
}

/* The last word before the parameters, outside all brackets. Empty when `name` is not C++. */
static word function_name(const char *name) {
    word last = {name, 0};
    bool is_cpp = string_starts_with(name, "void ");
    for (const char *at = name; *at;) {
        if (*at == '<' || string_starts_with(at, "(anonymous namespace)")) {
            at = skip_brackets(at);
            is_cpp = true;
        } else if (*at == '(') {
            is_cpp |= at > name && in_identifier(at[-1]);
            break;
        } else if (in_identifier(*at)) {
            for (last = (word){at, 0}; in_identifier(*at); at++) {
                last.length++;
            }
        } else if (strchr(" :*&,", *at)) {
            is_cpp |= *at == ':' && at[1] == ':';
            at++;
        } else {
            return (word){name, 0};
        }
    }
    return is_cpp ? last : (word){name, 0};
}

void demangle_append_short(text *to, const char *name) {
    text whole = {0};
    text brief = {0};
    demangle_append(&whole, name);
    word function = function_name(text_string(&whole));
    text_append_bytes(&brief, function.start, function.length > 0 ? function.length : whole.length);
    if (function.length > 0 && function.start[function.length] == '<') {
        append_hints(&brief, function.start + function.length);
    }
    const char *string = text_string(&brief);
    size_t length = brief.length > LONGEST_SHORT_NAME ? LONGEST_SHORT_NAME : brief.length;
    while (length > 0 && ((unsigned char)string[length] & 0xc0) == 0x80) {
        length--;
    }
    text_append_bytes(to, string, length);
    text_append(to, length < brief.length ? "…" : "");
    to->exhausted |= whole.exhausted || brief.exhausted;
    text_free(&whole);
    text_free(&brief);
}

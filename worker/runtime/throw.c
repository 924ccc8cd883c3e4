#include "worker/runtime/throw.h"

#include "worker/diagnose/diagnose.h"
#include "worker/host/host.h"
#include "worker/interp/interpreter.h"
#include "worker/link/link.h"
#include "worker/link/wording.h"
#include "worker/runtime/backtrace.h"
#include "worker/runtime/strings.h"

#include <stdarg.h>
#include <stdio.h>

#define HEAP_MESSAGE "Java heap space"

enum { SPARE_COUNT = 4, SPARE_DEPTH = 32, SHORT_MESSAGE = 256 };

typedef struct {
    Class *of_checks[FAILED_CHECK_COUNT];
    Class *stack_overflow;
    Class *out_of_memory;
    /* OutOfMemoryErrors with room for a trace, each thrown once. */
    Ref *spares[SPARE_COUNT];
    uint32_t spare_count;
    /* For when those are gone. It has no trace, and its null fields make it immutable. */
    Ref *last_resort;
    bool is_making_error;
    bool has_run_out;
} Throwables;

MODULE_STATE(Throwables, throwables, STATE_THROWABLES);

static const char *const check_class_names[FAILED_CHECK_COUNT] = {
    [FAILED_NULL_CHECK] = "java/lang/NullPointerException",
    [FAILED_INDEX_CHECK] = "java/lang/ArrayIndexOutOfBoundsException",
    [FAILED_DIVISOR_CHECK] = "java/lang/ArithmeticException",
    [FAILED_CAST] = "java/lang/ClassCastException",
};

static Ref throwable_constant(uint32_t offset)
{
    return object_load(*core_class(CORE_THROWABLE)->mirror, offset);
}

static Ref new_immutable(Thread *thread, Class *class, const char *message)
{
    Ref text = message ? string_of(thread, message) : 0;
    ROOT(thread, text);
    Ref throwable = thread->exception ? 0 : heap_new_object(thread, class);
    if (throwable)
        object_store(throwable, FIELD_OFFSET("java/lang/Throwable", "detailMessage"), text);
    return throwable;
}

/* What Throwable's constructor would give, but for the backtrace. */
static Ref new_unconstructed(Thread *thread, Class *class, const char *message)
{
    Ref throwable = new_immutable(thread, class, message);
    if (!throwable)
        return 0;
    object_store(throwable, FIELD_OFFSET("java/lang/Throwable", "cause"), throwable);
    object_store(throwable, FIELD_OFFSET("java/lang/Throwable", "stackTrace"),
                 throwable_constant(FIELD_OFFSET("java/lang/Throwable", "UNASSIGNED_STACK")));
    object_store(throwable, FIELD_OFFSET("java/lang/Throwable", "suppressedExceptions"),
                 throwable_constant(FIELD_OFFSET("java/lang/Throwable", "SUPPRESSED_SENTINEL")));
    return throwable;
}

static bool throw_unconstructed(Thread *thread, Class *class, const char *message)
{
    thread->exception = 0;
    Ref throwable = new_unconstructed(thread, class, message);
    if (!throwable)
        return false;
    ROOT(thread, throwable);
    backtrace_fill(thread, throwable);
    thread->exception = throwable;
    return true;
}

static bool prepare_class(Thread *thread, const char *name, Class **slot)
{
    Class *class = boot_class(thread, name);
    if (!class || !class_initialize(thread, class))
        return false;
    *slot = class;
    return true;
}

bool throw_initialize(Thread *thread)
{
    for (FailedCheck check = 0; check < FAILED_CHECK_COUNT; check++) {
        if (!prepare_class(thread, check_class_names[check], &throwables->of_checks[check]))
            return false;
    }
    if (!prepare_class(thread, "java/lang/StackOverflowError", &throwables->stack_overflow) ||
        !prepare_class(thread, "java/lang/OutOfMemoryError", &throwables->out_of_memory))
        return false;
    /* These allocations cannot throw, because until last_resort is set a failure ends the worker. */
    while (throwables->spare_count < SPARE_COUNT) {
        Ref *spare = global_new(globals_strong(), new_unconstructed(thread, throwables->out_of_memory, HEAP_MESSAGE));
        CHECK(backtrace_reserve(thread, *spare, SPARE_DEPTH));
        throwables->spares[throwables->spare_count++] = spare;
    }
    throwables->last_resort =
        global_new(globals_strong(), new_immutable(thread, throwables->out_of_memory, HEAP_MESSAGE));
    return true;
}

static Ref format_message(Thread *thread, const char *format, va_list arguments)
{
    char short_text[SHORT_MESSAGE];
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(short_text, sizeof short_text, format, arguments);
    char *text = short_text;
    if (length >= sizeof short_text) {
        text = memory_allocate(ARENA_SCRATCH, length + 1);
        vsnprintf(text, length + 1, format, again);
    }
    va_end(again);
    Ref message = string_new(thread, text, length);
    if (text != short_text)
        memory_free(ARENA_SCRATCH, text, length + 1);
    return message;
}

static _Noreturn void fail_boot(const char *class_name, const char *format, va_list arguments)
{
    char message[1024];
    int length = snprintf(message, sizeof message, "the JDK does not start: %s: ", class_name);
    if (format)
        vsnprintf(message + length, sizeof message - (size_t)length, format, arguments);
    host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, message);
}

static void construct_and_throw(Thread *thread, Ref cause, const char *class_name, const char *format, va_list list)
{
    static const char with_cause[] = "(Ljava/lang/Throwable;)V";
    if (!throwables->last_resort)
        fail_boot(class_name, format, list);
    thread->exception = 0;
    ROOT(thread, cause);
    Ref message = format ? format_message(thread, format, list) : 0;
    ROOT(thread, message);
    const Class *class = thread->exception ? NULL : boot_class(thread, class_name);
    if (!class)
        return;

    bool passes_cause = cause && !format && class_declared_method(class, "<init>", with_cause);
    const char *descriptor = format ? "(Ljava/lang/String;)V" : "()V";
    Value arguments[] = {{0}, {.ref = passes_cause ? cause : message}};
    Ref throwable = java_construct(thread, class_name, passes_cause ? with_cause : descriptor, arguments);
    if (thread->exception)
        return;
    if (cause && !passes_cause)
        object_store(throwable, FIELD_OFFSET("java/lang/Throwable", "cause"), cause);
    thread->exception = throwable;
}

void throw_new(Thread *thread, const char *class_name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    construct_and_throw(thread, 0, class_name, format, arguments);
    va_end(arguments);
}

void throw_caused(Thread *thread, Ref cause, const char *class_name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    construct_and_throw(thread, cause, class_name, format, arguments);
    va_end(arguments);
}

Class *failed_check_class(FailedCheck check)
{
    return throwables->of_checks[check];
}

/* Returns whether the exception has been made without its constructor. */
static bool throw_for_check(Thread *thread, FailedCheck check, const char *message)
{
    if (throwables->of_checks[check])
        return throw_unconstructed(thread, throwables->of_checks[check], message);
    throw_new(thread, check_class_names[check], "%s", message ? message : "");
    return false;
}

void throw_null_pointer(Thread *thread)
{
    /* In this state getMessage works the message out from the backtrace. */
    enum { MESSAGE_NOT_YET_COMPUTED = 1 };
    if (throw_for_check(thread, FAILED_NULL_CHECK, NULL))
        OBJECT_FIELD(int32_t, thread->exception,
                     FIELD_OFFSET("java/lang/NullPointerException", "extendedMessageState")) = MESSAGE_NOT_YET_COMPUTED;
}

static void throw_bad_index(Thread *thread, int32_t index, int32_t length)
{
    char message[64];
    snprintf(message, sizeof message, "Index %d out of bounds for length %d", index, length);
    throw_for_check(thread, FAILED_INDEX_CHECK, message);
}

static void throw_bad_cast(Thread *thread, const Class *actual, const Class *wanted)
{
    char message[4 * sizeof(Words)];
    snprintf(message, sizeof message, "class %s cannot be cast to class %s (%s)", word_class(actual).text,
             word_class(wanted).text, word_places(actual, wanted).text);
    throw_for_check(thread, FAILED_CAST, message);
}

void throw_failed_check(Thread *thread, FailedCheck check, uint32_t first, uint32_t second)
{
    switch (check) {
    case FAILED_NULL_CHECK: throw_null_pointer(thread); break;
    case FAILED_INDEX_CHECK: throw_bad_index(thread, (int32_t)first, (int32_t)second); break;
    case FAILED_DIVISOR_CHECK: throw_for_check(thread, check, "/ by zero"); break;
    default: throw_bad_cast(thread, class_at(first), class_at(second)); break;
    }
}

void throw_stack_overflow(Thread *thread)
{
    if (!throwables->stack_overflow)
        host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, "the stack is too small to start the JDK: raise -Xss");
    throw_unconstructed(thread, throwables->stack_overflow, NULL);
}

/* The heap is seldom full when something else has run out. */
static bool throw_fresh_error(Thread *thread, const char *message)
{
    throwables->is_making_error = true;
    bool is_thrown = throw_unconstructed(thread, throwables->out_of_memory, message);
    throwables->is_making_error = false;
    return is_thrown;
}

void throw_out_of_memory(Thread *thread, const char *message)
{
    if (!throwables->last_resort)
        host_finish(VERDICT_MEMORY_LIMIT, 0, "java.lang.OutOfMemoryError", message);
    throwables->has_run_out = true;
    if (throwables->is_making_error) {
        thread->exception = *throwables->last_resort;
        return;
    }
    diagnose_out_of_memory(message);
    if (!text_equal(message, HEAP_MESSAGE) && throw_fresh_error(thread, message))
        return;
    if (throwables->spare_count == 0) {
        thread->exception = *throwables->last_resort;
        return;
    }
    Ref *spare = throwables->spares[--throwables->spare_count];
    thread->exception = *spare;
    global_free(globals_strong(), spare);
    backtrace_fill_reserved(thread, thread->exception);
}

bool memory_has_run_out(void)
{
    return throwables->has_run_out;
}

/* The library wraps whatever goes wrong while it links a call site, spins a class or maps a file. */
static Ref unwrap(Ref exception)
{
    enum { MAX_CAUSES = 16 };
    const Symbol *name = object_class(exception)->name;
    if (name != SYMBOL("java/lang/BootstrapMethodError") && name != SYMBOL("java/lang/InternalError") &&
        name != SYMBOL("java/io/IOException"))
        return exception;
    for (int count = 0; count < MAX_CAUSES; count++) {
        Ref cause = object_load(exception, FIELD_OFFSET("java/lang/Throwable", "cause"));
        exception = cause ? cause : exception;
    }
    return exception;
}

bool exception_is_memory_limit(Ref exception)
{
    exception = unwrap(exception);
    if (!throwables->out_of_memory || !object_is_instance(exception, throwables->out_of_memory))
        return false;
    if (throwables->has_run_out)
        return true;
    /* The library keeps the account of direct buffers, and throws for it after a full collection. */
    Ref backtrace = throwable_backtrace(exception);
    if (backtrace_depth(backtrace) == 0)
        return false;
    const Class *thrower = method_at(backtrace_frame(backtrace, 0).method)->owner;
    return thrower->trusted && symbol_equals(thrower->name, "java/nio/Bits");
}

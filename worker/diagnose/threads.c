/* Thread dumps, deadlocks and profile samples. */
#include "shared/clock.h"
#include "worker/diagnose/diagnose.h"
#include "worker/host/host.h"
#include "worker/link/link.h"
#include "worker/runtime/backtrace.h"
#include "worker/runtime/blockers.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/lifecycle.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/stack.h"
#include "worker/runtime/strings.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_THREADS = 2048, MOST_NOTED_FRAMES = 64, SAMPLE_CAPACITY = 16 * KIB };

/* The notes that are kept free of stacks, for the deadlocks. */
#define NOTES_RESERVE (NOTES_CAPACITY / 4)

typedef struct {
    char text[NOTE_TEXT_CAPACITY];
} Words;

/* One walk over the threads serves the report and the printed dump. */
typedef struct {
    void (*put)(Note note, const char *text);
    bool (*is_full)(void);
    int most_frames;
    size_t listed;
    size_t left_out;
} Dump;

static int64_t id_of(const Thread *thread)
{
    return OBJECT_FIELD(int64_t, thread->object, FIELD_OFFSET("java/lang/Thread", "tid"));
}

/* A virtual thread usually has no name, and goes by its id. */
static Words name_of(const Thread *thread)
{
    Words words;
    Ref name = object_load(thread->object, FIELD_OFFSET("java/lang/Thread", "name"));
    if (name && string_length(name) > 0)
        string_encode(name, ENCODING_UTF8, words.text, sizeof words.text);
    else
        snprintf(words.text, sizeof words.text, "#%" PRId64, id_of(thread));
    return words;
}

static const char *state_of(const Thread *thread)
{
    Ref holder = object_load(thread->object, FIELD_OFFSET("java/lang/Thread", "holder"));
    switch (holder ? OBJECT_FIELD(int32_t, holder, FIELD_OFFSET("java/lang/Thread$FieldHolder", "threadStatus")) : 0) {
    case THREAD_BLOCKED: return "BLOCKED";
    case THREAD_WAITING:
    case THREAD_PARKED: return "WAITING";
    case THREAD_SLEEPING:
    case THREAD_WAITING_TIMED:
    case THREAD_PARKED_TIMED: return "TIMED_WAITING";
    default: return "RUNNABLE";
    }
}

static Words name_method(const Method *method)
{
    Words words;
    size_t length = strlen(class_external_name(method->owner, words.text, sizeof words.text));
    snprintf(words.text + length, sizeof words.text - length, ".%s", method_name(method));
    return words;
}

static Words name_frame(const StackWalk *walk)
{
    Words words = name_method(walk->method);
    size_t length = strlen(words.text);
    const Symbol *file = class_source_file(walk->method->owner);
    int line = trace_frame_line((TraceFrame){.method = metadata_id(walk->method), .bci = walk->bci});
    const char *place = walk->method->access & ACC_NATIVE ? "Native Method" : file ? file->text : "Unknown Source";
    snprintf(words.text + length, sizeof words.text - length, file && line >= 0 ? "(%s:%d)" : "(%s)", place, line);
    return words;
}

static bool next_shown_frame(StackWalk *walk)
{
    while (stack_walk_next(walk)) {
        if (!method_is_hidden(walk->method))
            return true;
    }
    return false;
}

static bool is_alive(const Thread *thread)
{
    return thread->object && thread_of(thread->object);
}

static void list_thread(Dump *dump, Thread *thread)
{
    if (!is_alive(thread))
        return;
    if (dump->listed == MOST_THREADS || dump->is_full()) {
        dump->left_out++;
        return;
    }
    dump->listed++;
    dump->put((Note){.kind = NOTE_THREAD, .count = (uint64_t)id_of(thread)}, name_of(thread).text);
    dump->put((Note){.kind = NOTE_STATE}, state_of(thread));
    Ref blocker = thread_blocker(thread);
    Words class;
    if (blocker)
        dump->put((Note){.kind = NOTE_AWAITS}, class_external_name(object_class(blocker), class.text, sizeof class));
    const Thread *holder = thread_blocker_holder(thread, MONITORS_AND_SYNCHRONIZERS);
    if (holder && holder->object)
        dump->put((Note){.kind = NOTE_HOLDER}, name_of(holder).text);
    StackWalk walk;
    stack_walk_begin(&walk, thread);
    for (int count = 0; count <= dump->most_frames && next_shown_frame(&walk); count++)
        dump->put((Note){.kind = NOTE_FRAME}, count == dump->most_frames ? "..." : name_frame(&walk).text);
}

static const Thread *next_in_cycle(const Thread *thread)
{
    return thread_blocker_holder(thread, MONITORS_AND_SYNCHRONIZERS);
}

/* Each cycle is listed once, from its oldest thread. */
static void list_deadlock(const Dump *dump, const Thread *first)
{
    if (!is_alive(first) || !thread_is_deadlocked(first, MONITORS_AND_SYNCHRONIZERS))
        return;
    for (const Thread *member = next_in_cycle(first); member != first; member = next_in_cycle(member)) {
        if (id_of(member) < id_of(first))
            return;
    }
    const Thread *member = first;
    uint64_t place = 0;
    do {
        dump->put((Note){.kind = NOTE_DEADLOCK, .count = place++}, name_of(member).text);
        member = next_in_cycle(member);
    } while (member != first);
}

/* The most telling threads come first, since there may be no room for the last. */
static void list_threads(Dump dump, Thread *running)
{
    carriers_stop();
    if (running)
        list_thread(&dump, running);
    for (int is_virtual = 0; is_virtual <= 1; is_virtual++) {
        for (Thread *thread = thread_first(); thread; thread = thread_next(thread)) {
            if (thread != running && thread->is_virtual == is_virtual)
                list_thread(&dump, thread);
        }
    }
    if (dump.left_out)
        dump.put((Note){.kind = NOTE_LEFT_OUT, .count = dump.left_out}, "");
    /* Finding a monitor's holder takes a search of the threads, so only so many are starting points. */
    size_t tried = 0;
    for (const Thread *thread = thread_first(); thread; thread = thread_next(thread)) {
        if (!thread->is_virtual || tried++ < MOST_THREADS)
            list_deadlock(&dump, thread);
    }
}

static bool notes_are_full(void)
{
    return host_notes_room() < NOTES_RESERVE;
}

static bool never_full(void)
{
    return false;
}

static void print_note(Note note, const char *guest_text)
{
    char text[NOTE_TEXT_CAPACITY];
    text_sanitize(text, sizeof text, guest_text, true);
    switch (note.kind) {
    case NOTE_THREAD: host_printf(HOST_STDOUT, "\n\"%s\" #%" PRIu64 "\n", text, note.count); break;
    case NOTE_STATE: host_printf(HOST_STDOUT, "   java.lang.Thread.State: %s\n", text); break;
    case NOTE_AWAITS: host_printf(HOST_STDOUT, "\t- waiting for a %s\n", text); break;
    case NOTE_HOLDER: host_printf(HOST_STDOUT, "\t- which is held by \"%s\"\n", text); break;
    case NOTE_FRAME: host_printf(HOST_STDOUT, "\tat %s\n", text); break;
    case NOTE_LEFT_OUT: host_printf(HOST_STDOUT, "\nAnd %" PRIu64 " more threads.\n", note.count); break;
    default:
        host_printf(HOST_STDOUT, "%s\t\"%s\"\n", note.count == 0 ? "\nFound one Java-level deadlock:\n" : "", text);
        break;
    }
}

/* Fills the buffer from its end, since a sample names the oldest frame first. */
static void send_sample(Thread *thread, uint64_t microseconds)
{
    static const char cut[] = "...";
    static char buffer[SAMPLE_CAPACITY];
    char *end = buffer + sizeof buffer;
    char *start = end;
    StackWalk walk;
    stack_walk_begin(&walk, thread);
    for (bool fits = true; fits && next_shown_frame(&walk);) {
        Words name = name_method(walk.method);
        fits = (size_t)(start - buffer) > sizeof name + sizeof cut + sizeof microseconds;
        const char *text = fits ? name.text : cut;
        size_t length = strlen(text);
        start[-1] = start == end ? '\0' : ';';
        start -= length + 1;
        memcpy(start, text, length); /* NOLINT(bugprone-not-null-terminated-result): only the newest frame ends it. */
    }
    if (start == end)
        return;
    start -= sizeof microseconds;
    memcpy(start, &microseconds, sizeof microseconds);
    host_send_sample(start, (size_t)(end - start));
}

/* A sample weighs the CPU time since the last, so a long collection or compilation counts in full. */
static void sample(Thread *running)
{
    static uint64_t sampled_until;
    uint64_t now = (uint64_t)clock_read(CLOCK_PROCESS_CPUTIME_ID) / 1000;
    if (running)
        send_sample(running, now - sampled_until);
    sampled_until = now;
}

void diagnose_grant_wishes(Thread *running)
{
    uint32_t wishes = host_take_wishes();
    if (wishes & WISH_SAMPLE)
        sample(running);
    if (wishes & WISH_LAST_STACKS) {
        host_notes_clear();
        list_threads((Dump){.put = host_note, .is_full = notes_are_full, .most_frames = MOST_NOTED_FRAMES}, running);
        host_finish(VERDICT_OK, 0, NULL, NULL); /* The supervisor has given the verdict. */
    }
    if (wishes & WISH_THREAD_DUMP) {
        host_printf(HOST_STDOUT, "Full thread dump Cordon:\n");
        list_threads((Dump){.put = print_note, .is_full = never_full, .most_frames = BACKTRACE_MAX_DEPTH}, running);
        host_printf(HOST_STDOUT, "\n");
    }
}

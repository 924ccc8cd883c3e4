#include "worker/runtime/backtrace.h"

#include "worker/host/host.h"
#include "worker/link/link.h"
#include "worker/runtime/stack.h"

#include <stdio.h>

enum { INTS_PER_FRAME = sizeof(TraceFrame) / sizeof(int32_t), NATIVE_LINE = -2 };

bool method_is_hidden(const Method *method)
{
    return method->owner->hidden || (method->info->member.annotations & ANNOTATION_HIDDEN);
}

bool method_relays_calls(const Method *method)
{
    const Class *class = method->owner;
    if (!class->trusted)
        return false;
    if (method->info->member.annotations & ANNOTATION_LAMBDA_FORM)
        return true;
    if (class->name == SYMBOL("java/lang/reflect/Method"))
        return method->info->member.name == SYMBOL("invoke");
    while (class && class->name != SYMBOL("jdk/internal/reflect/MethodAccessorImpl"))
        class = class->super;
    return class != NULL;
}

static bool belongs_to(const Method *method, const Symbol *name, Class *throwable_class)
{
    return throwable_class && method->info->member.name == name && class_is_subtype(throwable_class, method->owner);
}

/* Leaves out the fillInStackTrace methods and then the constructors of `throwable_class`, which may be NULL. */
static int32_t collect(Thread *target, Class *throwable_class, HiddenFrames hidden, TraceFrame *frames,
                       int32_t capacity)
{
    StackWalk walk;
    stack_walk_begin(&walk, target);
    bool more = stack_walk_next(&walk);
    while (more && belongs_to(walk.method, SYMBOL("fillInStackTrace"), throwable_class))
        more = stack_walk_next(&walk);
    while (more && belongs_to(walk.method, SYMBOL("<init>"), throwable_class))
        more = stack_walk_next(&walk);

    int32_t count = 0;
    for (bool is_below_hidden = false; more && count < capacity; more = stack_walk_next(&walk)) {
        bool is_hidden = hidden == WITHOUT_HIDDEN_FRAMES && method_is_hidden(walk.method);
        if (!is_hidden)
            frames[count++] = (TraceFrame){metadata_id(walk.method), walk.bci, is_below_hidden};
        is_below_hidden = is_hidden;
    }
    return count;
}

/* Counts the mirrors that keep the frames' classes alive, and stores them in `holder` unless that is null. */
static int32_t hold_classes(const TraceFrame *frames, int32_t count, Ref holder)
{
    int32_t held = 0;
    const ClassGroup *last = NULL;
    for (int32_t i = 0; i < count; i++) {
        const Class *class = method_at(frames[i].method)->owner;
        if (class->group->permanent || class->group == last)
            continue;
        last = class->group;
        held++;
        if (holder)
            array_store(holder, held, *class->mirror);
    }
    return held;
}

static Ref new_holder(Thread *thread, Ref frames, int32_t mirror_count)
{
    ROOT(thread, frames);
    Ref holder = heap_new_array(thread, core_class(CORE_OBJECT_ARRAY), 1 + mirror_count);
    if (holder)
        array_store(holder, 0, frames);
    return holder;
}

/* Not inlined, so that its buffer is gone before anything copies the C stack. */
static NO_INLINE Ref capture(Thread *thread, Thread *target, Class *throwable_class, HiddenFrames hidden)
{
    TraceFrame frames[BACKTRACE_MAX_DEPTH];
    int32_t count = collect(target, throwable_class, hidden, frames, BACKTRACE_MAX_DEPTH);
    Ref array = heap_new_primitive_array(thread, TYPE_INT, count * INTS_PER_FRAME);
    if (!array)
        return 0;
    memcpy(ARRAY_DATA(int32_t, array), frames, (size_t)count * sizeof(TraceFrame));
    int32_t mirror_count = hold_classes(frames, count, 0);
    if (mirror_count == 0)
        return array;
    Ref holder = new_holder(thread, array, mirror_count);
    if (holder)
        hold_classes(frames, count, holder);
    return holder;
}

static void attach(Ref throwable, Ref backtrace)
{
    object_store(throwable, FIELD_OFFSET("java/lang/Throwable", "backtrace"), backtrace);
    OBJECT_FIELD(int32_t, throwable, FIELD_OFFSET("java/lang/Throwable", "depth")) = backtrace_depth(backtrace);
}

void backtrace_fill(Thread *thread, Ref throwable)
{
    ROOT(thread, throwable);
    Ref backtrace = capture(thread, thread, object_class(throwable), WITHOUT_HIDDEN_FRAMES);
    thread->exception = 0;
    attach(throwable, backtrace);
}

Ref backtrace_of_thread(Thread *thread, Thread *target, HiddenFrames hidden)
{
    return capture(thread, target, NULL, hidden);
}

static Ref frame_array(Ref backtrace)
{
    return object_class(backtrace)->shape == SHAPE_REFERENCE_ARRAY ? array_load(backtrace, 0) : backtrace;
}

static TraceFrame *frames_of(Ref backtrace)
{
    return (TraceFrame *)ARRAY_DATA(int32_t, frame_array(backtrace));
}

static int32_t capacity_of(Ref backtrace)
{
    return array_length(frame_array(backtrace)) / INTS_PER_FRAME;
}

bool backtrace_reserve(Thread *thread, Ref throwable, int32_t depth)
{
    ROOT(thread, throwable);
    Ref array = heap_new_primitive_array(thread, TYPE_INT, depth * INTS_PER_FRAME);
    Ref holder = array ? new_holder(thread, array, depth) : 0;
    attach(throwable, holder);
    return holder != 0;
}

void backtrace_fill_reserved(Thread *thread, Ref throwable)
{
    Ref holder = throwable_backtrace(throwable);
    int32_t count = collect(thread, NULL, WITHOUT_HIDDEN_FRAMES, frames_of(holder), capacity_of(holder));
    hold_classes(frames_of(holder), count, holder);
    attach(throwable, holder);
}

Ref throwable_backtrace(Ref throwable)
{
    return object_load(throwable, FIELD_OFFSET("java/lang/Throwable", "backtrace"));
}

int32_t backtrace_depth(Ref backtrace)
{
    int32_t depth = backtrace ? capacity_of(backtrace) : 0;
    /* Reserved room that was not needed. */
    while (depth > 0 && frames_of(backtrace)[depth - 1].method == 0)
        depth--;
    return depth;
}

TraceFrame backtrace_frame(Ref backtrace, int32_t index)
{
    ASSERT(index >= 0 && index < backtrace_depth(backtrace));
    return frames_of(backtrace)[index];
}

const Symbol *class_source_file(const Class *class)
{
    Span attribute = classfile_attribute(class->file, class->file->attributes, "SourceFile");
    if (!attribute.data)
        return NULL;
    uint16_t index = (uint16_t)(attribute.data[0] << 8 | attribute.data[1]);
    return classfile_symbol(class->file, index);
}

int trace_frame_line(TraceFrame frame)
{
    const Method *method = method_at(frame.method);
    if (!method->info->code.bytes)
        return NATIVE_LINE;
    return classfile_line_number(method->owner->file, &method->info->code, frame.bci);
}

void backtrace_print_frame(TraceFrame frame)
{
    const Method *method = method_at(frame.method);
    char class_name[256];
    char line[512];
    char safe_line[512];
    snprintf(line, sizeof line, "%s.%s", class_external_name(method->owner, class_name, sizeof class_name),
             method_name(method));
    text_sanitize(safe_line, sizeof safe_line, line, true);
    host_printf(HOST_STDERR, "\tat %s(line %d, bci %u)\n", safe_line, trace_frame_line(frame), frame.bci);
}

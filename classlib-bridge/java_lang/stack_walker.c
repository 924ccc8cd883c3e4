/* java.lang.StackWalker. The library hands over a buffer of frame objects, which the VM fills a batch at a time. */
#include "classlib-bridge/java_lang/stack_trace.h"
#include "classlib-bridge/natives.h"
#include "worker/runtime/stack.h"

#define WALKER_CLASS "java/lang/StackStreamFactory$AbstractStackWalker"
#define RESOLVED_METHOD_CLASS "java/lang/invoke/ResolvedMethodName"

/* StackStreamFactory's modes, and the flags of MethodHandleNatives.Constants. */
enum { MODE_CLASS_ONLY = 0x2, MODE_SHOW_HIDDEN = 0x20 };
enum { FLAG_CALLER_SENSITIVE = 0x100000, FLAG_HIDDEN = 0x400000, MEMBER_FLAGS = 0xffffff };

/* A walk in progress. Its address is the library's `anchor`. */
typedef struct {
    Ref walker; /* First, and rooted, which is how an anchor is recognized. */
    StackWalk cursor;
    bool has_frame; /* The cursor is at a frame that has not been delivered. */
} Walk;

static Ref new_resolved_method(Thread *thread, const Method *method)
{
    Class *class = boot_class(thread, RESOLVED_METHOD_CLASS);
    Ref resolved = class ? heap_new_object(thread, class) : 0;
    if (resolved) {
        OBJECT_FIELD(MethodId, resolved, FIELD_OFFSET(RESOLVED_METHOD_CLASS, "vmtarget")) = metadata_id(method);
        object_store(resolved, FIELD_OFFSET(RESOLVED_METHOD_CLASS, "vmholder"), *method->owner->mirror);
    }
    return resolved;
}

static bool fill_frame(Thread *thread, Ref frame, const StackWalk *cursor, int32_t mode)
{
    const Method *method = cursor->method;
    int32_t *flags = &OBJECT_FIELD(int32_t, frame, FIELD_OFFSET("java/lang/ClassFrameInfo", "flags"));
    *flags = (*flags & ~MEMBER_FLAGS) | method->access | (method_is_hidden(method) ? FLAG_HIDDEN : 0) |
             (method->info->member.annotations & ANNOTATION_CALLER_SENSITIVE ? FLAG_CALLER_SENSITIVE : 0);
    ROOT(thread, frame);
    Ref subject = *method->owner->mirror;
    if (!(mode & MODE_CLASS_ONLY)) {
        OBJECT_FIELD(int32_t, frame, FIELD_OFFSET("java/lang/StackFrameInfo", "bci")) = (int32_t)cursor->bci;
        subject = new_resolved_method(thread, method);
    }
    object_store(frame, FIELD_OFFSET("java/lang/ClassFrameInfo", "classOrMemberName"), subject);
    return subject != 0;
}

/* Fills the elements from `start` up to `end` of the rooted array `*frames`, and returns how many. */
static int32_t fill_batch(Thread *thread, Walk *walk, int32_t mode, const Ref *frames, int32_t start, int32_t end)
{
    if (start < 0 || end > array_length(*frames)) {
        throw_new(thread, "java/lang/IllegalArgumentException", "not enough space in buffers");
        return 0;
    }
    int32_t index = start;
    for (; walk->has_frame && index < end; walk->has_frame = stack_walk_next(&walk->cursor)) {
        if (!(mode & MODE_SHOW_HIDDEN) && method_is_hidden(walk->cursor.method))
            continue;
        Ref frame = array_load(*frames, index++);
        if (!require_non_null(thread, frame) || !fill_frame(thread, frame, &walk->cursor, mode))
            return 0;
    }
    return index - start;
}

static bool is_walker_frame(const Class *owner)
{
    const Symbol *walker = SYMBOL(WALKER_CLASS);
    return owner->trusted && (owner->name == SYMBOL("java/lang/StackWalker") || owner->name == walker ||
                              (owner->super && owner->super->name == walker));
}

/* (int mode, int skipFrames, ContinuationScope, Continuation, int bufferSize, int startIndex, T[] frames) */
NATIVE(call_stack_walk)
{
    Walk walk = {.walker = arguments[0].ref};
    ROOT(thread, walk.walker);
    stack_walk_begin(&walk.cursor, thread);
    do
        walk.has_frame = stack_walk_next(&walk.cursor);
    while (walk.has_frame && is_walker_frame(walk.cursor.method->owner));
    for (int32_t skipped = 0; walk.has_frame && skipped < arguments[2].i; skipped++)
        walk.has_frame = stack_walk_next(&walk.cursor);

    int32_t start = arguments[6].i;
    int32_t count = fill_batch(thread, &walk, arguments[1].i, &arguments[7].ref, start, arguments[5].i);
    if (thread->exception)
        return NO_VALUE;
    return java_call_virtual(thread, WALKER_CLASS, "doStackWalk", "(JIIII)Ljava/lang/Object;",
                             (Value[]){{.ref = walk.walker},
                                       {.j = (int64_t)(uintptr_t)&walk},
                                       arguments[2],
                                       {.i = count},
                                       {.i = start},
                                       {.i = start + count}});
}

/* A StackOverflowError can keep the library from closing a walk, so its anchor is not taken on trust. */
static Walk *find_walk(const Thread *thread, Ref walker, int64_t anchor)
{
    for (const Root *root = thread->roots; root; root = root->next)
        if ((int64_t)(uintptr_t)root->first == anchor && !root->signature && *(Ref *)root->first == walker)
            return root->first;
    return NULL;
}

/* (int mode, long anchor, int lastBatchFrameCount, int bufferSize, int startIndex, T[] frames) */
NATIVE(fetch_stack_frames)
{
    Walk *walk = find_walk(thread, arguments[0].ref, arguments[2].j);
    if (!walk) {
        throw_new(thread, "java/lang/InternalError", "doStackWalk: corrupted buffers");
        return NO_VALUE;
    }
    return int_value(fill_batch(thread, walk, arguments[1].i, &arguments[6].ref, arguments[5].i, arguments[4].i));
}

NATIVE_CLASS("java/lang/StackStreamFactory", ALWAYS_TRUE("checkStackWalkModes", "()Z"));

NATIVE_CLASS(
    WALKER_CLASS,
    ROW("callStackWalk",
        "(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/Object;",
        CAPABILITY_REFLECTION, call_stack_walk),
    ROW("fetchStackFrames", "(IJIII[Ljava/lang/Object;)I", CAPABILITY_REFLECTION, fetch_stack_frames));

static TraceFrame frame_of(Ref info)
{
    Ref resolved = object_load(info, FIELD_OFFSET("java/lang/ClassFrameInfo", "classOrMemberName"));
    return (TraceFrame){.method = OBJECT_FIELD(MethodId, resolved, FIELD_OFFSET(RESOLVED_METHOD_CLASS, "vmtarget")),
                        .bci = OBJECT_FIELD(uint32_t, info, FIELD_OFFSET("java/lang/StackFrameInfo", "bci"))};
}

NATIVE(expand_stack_frame_info)
{
    const MemberInfo *member = &method_at(frame_of(arguments[0].ref).method)->info->member;
    Ref text = string_intern_symbol(thread, member->name);
    if (!text)
        return NO_VALUE;
    object_store(arguments[0].ref, FIELD_OFFSET("java/lang/StackFrameInfo", "name"), text);
    if (!object_load(arguments[0].ref, FIELD_OFFSET("java/lang/StackFrameInfo", "type"))) {
        text = string_intern_symbol(thread, member->descriptor);
        object_store(arguments[0].ref, FIELD_OFFSET("java/lang/StackFrameInfo", "type"), text);
    }
    return NO_VALUE;
}

NATIVE_CLASS("java/lang/StackFrameInfo",
             ROW("expandStackFrameInfo", "()V", CAPABILITY_REFLECTION, expand_stack_frame_info));

NATIVE(init_stack_trace_element)
{
    return boolean_value(stack_trace_element_fill(thread, arguments[0].ref, frame_of(arguments[1].ref)));
}

NATIVE_CLASS("java/lang/StackTraceElement",
             ROW("initStackTraceElement", "(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V",
                 CAPABILITY_REFLECTION, init_stack_trace_element));

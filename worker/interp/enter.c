/* worker/interp/enter.c: the two points where a frame pauses for the runtime: its entry and its backward branches. */
#include "worker/interp/slow_paths.h"
#include "worker/jit/stubs.h"
#include "worker/jit/tiering.h"
#include "worker/runtime/native.h"

/* Returns false if another thread is to run first. */
static bool pass_safepoint(Thread *thread, Step *step)
{
    if (thread->poll_limit != thread->stack.limit)
        thread_poll(thread);
    step->kind = STEP_SUSPEND;
    return !thread->must_suspend;
}

static ALWAYS_INLINE bool lock_if_synchronized(Thread *thread, const Method *method, Step *step)
{
    if (LIKELY(!(method->access & ACC_SYNCHRONIZED)))
        return true;
    Frame *frame = stack_top_frame(thread);
    if (frame->caller.flags & FRAME_LOCKING)
        return true;
    step->kind = STEP_SUSPEND;
    return frame_lock(thread, frame, method->access & ACC_STATIC ? *method->owner->mirror : (Ref)*frame_locals(frame));
}

/* `slot` is the top frame's first argument. */
static ALWAYS_INLINE void run_native(Thread *thread, Method *method, const Slot *slot, Link caller, Step *step)
{
    if (!lock_if_synchronized(thread, method, step))
        return;
    Value arguments[method->argument_count + 1];
    for (size_t i = 0; i < method->argument_count; i++) {
        arguments[i] = slots_read(slot, method->argument_types[i]);
        slot -= type_slots(method->argument_types[i]);
    }
    ROOT_ARGUMENTS(thread, arguments, method);
    step->result = native_call(thread, method, arguments);
    if (UNLIKELY(thread->must_suspend || thread->exception)) {
        step->kind = thread->must_suspend ? STEP_SUSPEND : STEP_THROW;
        return;
    }
    if (UNLIKELY(method->access & ACC_SYNCHRONIZED))
        CHECK(frame_release_locks(thread));
    step->kind = STEP_RETURN;
    step->link = caller;
    step->result_type = method->result_type;
}

void call_native(Thread *thread, Method *method, Slot *arguments, Link caller, Step *step)
{
    frame_push_entering(thread, method, arguments, caller);
    run_native(thread, method, arguments + method->argument_slots - 1, caller, step);
}

/* Moves the Frame down to make room for the locals that are not arguments. */
static void complete_frame(Thread *thread, const Method *method)
{
    Frame *frame = stack_top_frame(thread);
    Frame header = *frame;
    size_t added = method->script->max_locals - header.local_count;
    Slot *lowest_local = (Slot *)(frame + 1) - added;
    memset(lowest_local, 0, added * sizeof(Slot));
    header.caller.flags &= ~FRAME_ENTERING;
    header.local_count = method->script->max_locals;
    header.pc = metadata_id(method->script->code);
    frame = (Frame *)lowest_local - 1;
    *frame = header;
    thread->stack.top = stack_depth_of(thread, frame);
}

/* Takes the top frame off again, to make its call by other means. */
static void call_again(Thread *thread, StepKind kind, Method *method, Step *step)
{
    Frame *frame = stack_top_frame(thread);
    *step = (Step){.kind = kind,
                   .link = frame_caller(frame),
                   .method = method,
                   .arguments = (Slot *)(frame + 1),
                   .target = method->entry};
}

static void start_bytecode(Thread *thread, Method *method, Step *step)
{
    if (!method->script)
        script_create(method);
    if (!pass_safepoint(thread, step))
        return;
    const CompiledMethod *code = tiering_method_called(thread, method);
    step->kind = STEP_THROW;
    if (!stack_make_room(thread, (size_t)thread->stack.top + (code ? code->stack_need : method->script->frame_size)))
        return;
    if (code && method->entry != stub_address(STUB_INTERPRETER_ENTRY)) {
        call_again(thread, STEP_RUN, method, step);
    } else if (code) {
        step->kind = STEP_INTERPRET; /* Making room collected the code; start over. */
    } else if (lock_if_synchronized(thread, method, step)) {
        complete_frame(thread, method);
        step->kind = STEP_INTERPRET;
    }
}

void frame_enter(Thread *thread, Step *step)
{
    Method *method = method_at(stack_top_frame(thread)->method);
    if (UNLIKELY(!method->bound) && !native_bind(thread, method))
        step->kind = STEP_THROW;
    else if (method->kind == METHOD_NATIVE)
        run_native(thread, method, frame_locals(stack_top_frame(thread)), frame_caller(stack_top_frame(thread)), step);
    else if (method->kind == METHOD_BYTECODE)
        start_bytecode(thread, method, step);
    else
        call_again(thread, STEP_CALL, method, step);
}

void frame_loop_is_hot(Thread *thread, Step *step)
{
    if (!pass_safepoint(thread, step))
        return;
    step->kind = STEP_INTERPRET;
    if (method_at(stack_top_frame(thread)->method)->script->budget < 0)
        tiering_loop_reached(thread, step);
}

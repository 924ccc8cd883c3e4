/* worker/interp/unwind.c: finding the handler of an exception (JVMS 2.10). */
#include "worker/interp/script.h"
#include "worker/interp/step.h"
#include "worker/jit/tiering.h"
#include "worker/runtime/monitor.h"
#include "worker/runtime/throw.h"

/* If the class does not resolve, that error takes the place of the pending exception. */
static bool catches(Thread *thread, Class *owner, uint16_t catch_type)
{
    if (!catch_type)
        return true;
    Class *class = linked_class(owner, catch_type);
    if (!class) {
        Ref exception = exception_take(thread);
        ROOT(thread, exception);
        class = link_class(thread, owner, catch_type);
        if (!class)
            return false;
        thread->exception = exception;
    }
    return object_is_instance(thread->exception, class);
}

static bool catch_in_interpreted_frame(Thread *thread)
{
    Frame *frame = stack_top_frame(thread);
    if (frame->caller.flags & FRAME_ENTERING)
        return false;
    const Method *method = method_at(frame->method);
    const Code *code = &method->info->code;
    uint32_t bci = frame_bci(frame);
    frame->stack_count = 0;
    method->script->code[bci].notes |= NOTE_THREW;
    for (const ExceptionHandler *handler = code->handlers; handler < code->handlers + code->handler_count; handler++) {
        if (!handler_covers(handler, bci) || !catches(thread, method->owner, handler->catch_type))
            continue;
        Cell *target = method->script->code + handler->handler;
        target->notes |= NOTE_REACHED;
        frame = stack_top_frame(thread);
        frame->pc = metadata_id(target);
        frame->stack_count = 1;
        *frame_operands(frame) = exception_take(thread) | SLOT_REFERENCE;
        return true;
    }
    return false;
}

/* Whether the interpreter would do more with the exception in this scope than let it pass. */
static bool scope_may_catch(const Scope *scope, Ref exception)
{
    const Code *code = &scope->method->info->code;
    for (const ExceptionHandler *handler = code->handlers; handler < code->handlers + code->handler_count; handler++) {
        if (!handler_covers(handler, scope->bci))
            continue;
        const Class *class = handler->catch_type ? linked_class(scope->method->owner, handler->catch_type) : NULL;
        if (!class || object_is_instance(exception, class))
            return true;
    }
    return scope->lock_count > !!(scope->method->access & ACC_SYNCHRONIZED);
}

/* Whether none of the frame's scopes wants the exception. Counts the locks that it holds. */
static bool lets_pass(const CompiledFrame *frame, Ref exception, uint32_t *locks)
{
    for (uint32_t offset = frame->site->scope; offset;) {
        Scope scope = scope_at(frame->code, offset);
        if (scope_may_catch(&scope, exception))
            return false;
        *locks += scope.lock_count - (uint32_t)__builtin_popcount(scope.elided_locks);
        offset = scope.parent;
    }
    return true;
}

/* Leaves the frame, and with it the callers that stand at the same call, as in a recursion. Returns the next. */
static Link leave_compiled_frames(Thread *thread, CompiledFrame frame, uint32_t locks)
{
    for (;;) {
        for (uint32_t count = locks; count; count--)
            monitor_exit(thread, thread->lock_top[-1].object, 0);
        Link caller = compiled_frame_caller(thread, &frame);
        if (!caller.compiled || caller.from_c || *(uintptr_t *)stack_at(thread, caller.depth) != *frame.return_address)
            return caller;
        frame.depth = caller.depth;
    }
}

void unwind(Thread *thread, Step *step)
{
    for (;;) {
        Link caller;
        if (thread->stack.top_is_compiled) {
            CompiledFrame frame = compiled_frame_at(thread, thread->stack.top);
            if (frame.site->kind == SITE_CALL && frame.site->detail && frame.code->state != CODE_INVALID) {
                step->kind = STEP_CATCH;
                step->target = code_address(frame.code) + frame.site->detail;
                return;
            }
            uint32_t locks = 0;
            if (!lets_pass(&frame, thread->exception, &locks)) {
                tiering_trap(thread, &frame, TRAP_CATCH, step);
                return;
            }
            caller = leave_compiled_frames(thread, frame, locks);
        } else if (catch_in_interpreted_frame(thread)) {
            /* A handler that covers its own throw is a loop without a backward branch. */
            frame_loop_is_hot(thread, step);
            return;
        } else {
            if (stack_top_frame(thread)->caller.flags & FRAME_LOCKING && !frame_release_locks(thread))
                ASSERT(thread->exception);
            caller = frame_caller(stack_top_frame(thread));
        }
        stack_set_top(thread, caller);
        if (caller.from_c) {
            step->kind = STEP_FINISH;
            return;
        }
    }
}

/* worker/runtime/stack_walk.c: reading a stopped Java stack, for traces and for the collector. */
#include "worker/interp/script.h"
#include "worker/jit/debug_info.h"
#include "worker/jit/stubs.h"
#include "worker/runtime/frame.h"

uint32_t frame_bci(const Frame *frame)
{
    if (frame->caller.flags & FRAME_ENTERING)
        return 0;
    return (uint32_t)((const Cell *)metadata_at(frame->pc) - method_at(frame->method)->script->code);
}

Link stack_link_at(const Thread *thread, uint32_t depth)
{
    const uintptr_t *place = stack_at(thread, depth);
    if (*place == stub_address(STUB_RETURNED))
        return *(const Link *)(place + 1);
    return (Link){.depth = depth, .compiled = true};
}

static void visit_slots(Slot *first, size_t count, RefVisitor visit, void *context)
{
    for (size_t i = 0; i < count; i++) {
        if (first[i] & SLOT_REFERENCE)
            visit((Ref *)&first[i], context);
    }
}

static Link visit_interpreted(Frame *frame, bool full, RefVisitor visit, void *context)
{
    visit_slots((Slot *)(frame + 1), frame->local_count, visit, context);
    visit_slots(frame_operands(frame), frame->stack_count, visit, context);
    const Class *owner = method_at(frame->method)->owner;
    if (full && !owner->group->permanent) {
        Ref mirror = *owner->mirror;
        visit(&mirror, context);
    }
    return frame->caller;
}

void stack_visit_references(Thread *thread, bool full, RefVisitor visit, void *context)
{
    Link link = {.depth = thread->stack.top, .compiled = thread->stack.top_is_compiled};
    while (link.depth) {
        if (!link.compiled) {
            link = visit_interpreted(stack_at(thread, link.depth), full, visit, context);
            continue;
        }
        CompiledFrame frame = compiled_frame_at(thread, link.depth);
        compiled_frame_visit_references(&frame, visit, context);
        if (full)
            code_keep_alive(frame.code, visit, context);
        link = compiled_frame_caller(thread, &frame);
    }
}

void stack_walk_begin(StackWalk *walk, Thread *thread)
{
    *walk = (StackWalk){.thread = thread};
}

static void enter_scope(StackWalk *walk, const CompiledMethod *code, uint32_t offset)
{
    Scope scope = scope_at(code, offset);
    walk->code = code;
    walk->scope = offset;
    walk->parent = scope.parent;
    walk->method = scope.method;
    walk->bci = scope.bci == BCI_ENTERING ? 0 : scope.bci;
}

bool stack_walk_next(StackWalk *walk)
{
    Thread *thread = walk->thread;
    Link link;
    if (!walk->started) {
        link = (Link){.depth = thread->stack.top, .compiled = thread->stack.top_is_compiled};
    } else if (!walk->code) {
        link = ((Frame *)stack_at(thread, walk->depth))->caller;
    } else if (walk->parent) {
        enter_scope(walk, walk->code, walk->parent);
        return true;
    } else {
        link = stack_link_at(thread, compiled_frame_end(walk->code, walk->depth));
    }
    if (!link.depth)
        return false;
    walk->started = true;
    walk->depth = link.depth;
    if (link.compiled) {
        CompiledFrame frame = compiled_frame_at(thread, link.depth);
        enter_scope(walk, frame.code, frame.site->scope);
    } else {
        const Frame *frame = stack_at(thread, link.depth);
        walk->code = NULL;
        walk->method = method_at(frame->method);
        walk->bci = frame_bci(frame);
    }
    return true;
}

Ref stack_walk_local(const StackWalk *walk, uint32_t index)
{
    if (walk->code) {
        CompiledFrame frame = compiled_frame_at(walk->thread, walk->depth);
        return compiled_frame_local(&frame, walk->scope, index);
    }
    Frame *frame = stack_at(walk->thread, walk->depth);
    Slot slot = index < frame->local_count ? *(frame_locals(frame) - index) : 0;
    return slot & SLOT_REFERENCE ? (Ref)slot : 0;
}

#include "worker/jit/request.h"

#include "worker/interp/interpreter.h"
#include "worker/jit/debug_info.h"
#include "worker/jit/deoptimize.h"
#include "worker/jit/jit.h"
#include "worker/jit/tiering.h"
#include "worker/jit/x86_64/machine.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/monitor.h"
#include "worker/runtime/throw.h"

bool jit_handle_fault(void *address, void *ucontext)
{
    uintptr_t counter = machine_program_counter(ucontext);
    if (code_at(counter - INVALID_RETURN_BIAS)) {
        machine_redirect(ucontext, STUB_RETURNED_INVALID, counter);
        return true;
    }
    const CompiledMethod *code = code_at(counter);
    const CodeSite *site = code ? code_site_at(code, counter + 1) : NULL;
    if (!site || site->kind != SITE_FAULT || (uintptr_t)address - HEAP_BASE >= HEAP_NULL_GUARD)
        return false;
    machine_redirect(ucontext, STUB_REQUEST, counter + 1);
    return true;
}

/* Returns null, and leaves it pending, if some other error has got in the way. */
static Ref new_exception(Thread *thread, FailedCheck check, uint32_t first, uint32_t second)
{
    throw_failed_check(thread, check, first, second);
    return object_class(thread->exception) == failed_check_class(check) ? exception_take(thread) : 0;
}

static Ref allocate(Thread *thread, const CodeSite *site, uint32_t first, uint32_t second)
{
    if (site->kind == SITE_NEW_EXCEPTION)
        return new_exception(thread, site->detail, first, second);
    if (site->kind == SITE_NEW_ARRAY)
        return heap_new_array_blocking(thread, class_at(site->detail ? site->detail : second), (int32_t)first);
    if (site->kind == SITE_NEW_NESTED_ARRAY) {
        int32_t lengths[site->operands[0]];
        for (size_t i = 0; i < site->operands[0]; i++)
            lengths[i] = (int32_t)thread->transfer->overflow[i];
        return new_nested_array(thread, class_at(site->detail), lengths, site->operands[0]);
    }
    Ref object = heap_new_object_blocking(thread, class_at(site->detail));
    /* Compiled code initializes a new object without barriers, and this one may be old. */
    if (object)
        card_mark(object_address(object));
    return object;
}

static void interpret_instead(Thread *thread, Step *step)
{
    if (deoptimize(thread, step))
        step->kind = STEP_INTERPRET;
}

static void serve_at_site(Thread *thread, CompiledFrame frame, Step *step)
{
    const CodeSite *site = frame.site;
    const uint64_t *registers = compiled_frame_registers(&frame);
    uint32_t first = (uint32_t)registers[site->operands[0] % COUNT_OF((SavedRegisters){0}.values)];
    uint32_t second = (uint32_t)registers[site->operands[1]];
    uint32_t result = 0;
    step->kind = STEP_RESUME;
    switch (site->kind) {
    case SITE_CALL: UNREACHABLE();
    case SITE_TRAP:
    case SITE_FAULT: tiering_trap(thread, &frame, site->detail, step); return;
    case SITE_HOT_LOOP: tiering_compiled_loop_is_hot(thread, &frame, step); return;
    case SITE_POLL:
        thread_poll(thread);
        if (thread->must_suspend)
            step->kind = STEP_SUSPEND;
        return;
    case SITE_LOCK:
        if (!monitor_enter(thread, first))
            step->kind = STEP_SUSPEND;
        return;
    case SITE_UNLOCK: CHECK(monitor_exit(thread, first, 0)); return;
    case SITE_THROW:
        thread->exception = first;
        step->kind = STEP_THROW;
        return;
    case SITE_SUBTYPE:
        result = class_is_secondary_subtype(class_at(first), class_at(site->detail ? site->detail : second));
        break;
    case SITE_FIND_METHOD:
        result = metadata_id(class_select_interface(class_at(first), method_at(site->detail)));
        if (!result)
            interpret_instead(thread, step);
        break;
    case SITE_NEW_OBJECT:
    case SITE_NEW_ARRAY:
    case SITE_NEW_NESTED_ARRAY:
    case SITE_NEW_EXCEPTION:
        result = allocate(thread, site, first, second);
        if (!result)
            step->kind = STEP_THROW;
        break;
    }
    if (step->kind == STEP_RESUME)
        compiled_frame_registers(&frame)[site->result] = result;
}

void request_serve(Thread *thread, Step *step)
{
    CompiledFrame frame = compiled_frame_at(thread, thread->stack.top);
    /* No request that has a scope has done anything yet, so the interpreter can start its instruction afresh. */
    bool is_invalid = frame.code->state == CODE_INVALID || *frame.return_address & INVALID_RETURN_BIAS;
    if (is_invalid && frame.site->kind != SITE_THROW)
        interpret_instead(thread, step);
    else
        serve_at_site(thread, frame, step);
}

/* The words that a request for one object or array needs, or zero if it is any other or must throw. */
static size_t words_requested(const CodeSite *site, const uint64_t *registers)
{
    if (site->kind == SITE_NEW_OBJECT)
        return class_at(site->detail)->instance_words;
    if (site->kind != SITE_NEW_ARRAY || (uint32_t)registers[site->operands[0]] > ARRAY_MAX_LENGTH)
        return 0;
    const Class *class = class_at(site->detail ? site->detail : (uint32_t)registers[site->operands[1]]);
    return array_words(class->element_type, (int32_t)registers[site->operands[0]]);
}

bool request_serve_while_running(Thread *thread)
{
    CompiledFrame frame = compiled_frame_at(thread, thread->stack.top);
    const CodeSite *site = frame.site;
    if (site->kind == SITE_LOCK)
        return monitor_enter_spinning(thread, (Ref)compiled_frame_registers(&frame)[site->operands[0]]);
    size_t words = words_requested(site, compiled_frame_registers(&frame));
    if (words && heap_refill_while_running(thread, words)) {
        serve_at_site(thread, frame, &(Step){0});
        return true;
    }
    /* These two say nothing of their frames, so no carrier can stop there. */
    if (site->kind != SITE_UNLOCK && site->kind != SITE_SUBTYPE)
        return false;
    BORROW_VM_LOCK();
    serve_at_site(thread, frame, &(Step){0});
    return true;
}

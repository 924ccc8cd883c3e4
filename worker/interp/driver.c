#include "worker/interp/driver.h"

#include "worker/interp/interpreter.h"
#include "worker/jit/debug_info.h"
#include "worker/jit/deoptimize.h"
#include "worker/jit/leaves.h"
#include "worker/jit/renewal.h"
#include "worker/jit/request.h"
#include "worker/jit/x86_64/machine.h"
#include "worker/runtime/carriers.h"

static _Thread_local Transfer transfer = {.leaves = leaf_functions};

uintptr_t interpreter_entry(void)
{
    return stub_address(STUB_INTERPRETER_ENTRY);
}

static bool is_floating(BasicType type)
{
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

static uint64_t *next_argument(ArgumentPlaces *places, BasicType type)
{
    return (uint64_t *)&transfer + argument_place(places, is_floating(type));
}

/* Returns the place above the arguments. */
static Slot *send_arguments(const Method *method, Slot *lowest)
{
    ArgumentPlaces places = {0};
    Slot *end = lowest + method->argument_slots;
    const Slot *slot = end - 1;
    for (size_t i = 0; i < method->argument_count; i++) {
        BasicType type = method->argument_types[i];
        *next_argument(&places, type) = slots_read(slot, type).bits;
        slot -= type_slots(type);
    }
    return end;
}

static Slot *receive_arguments(const Method *method, Slot *top)
{
    ArgumentPlaces places = {0};
    for (size_t i = 0; i < method->argument_count; i++) {
        BasicType type = method->argument_types[i];
        top = slots_push(top, type, (Value){.bits = *next_argument(&places, type)});
    }
    return top;
}

/* Compiled code reads the locals as 32-bit words in the order of their addresses, which makes wide values whole. */
static Slot *send_locals(Frame *frame)
{
    Slot *lowest = (Slot *)(frame + 1);
    for (size_t i = 0; i < frame->local_count; i++)
        ((uint32_t *)transfer.overflow)[i] = (uint32_t)lowest[i];
    return lowest + frame->local_count;
}

typedef struct {
    Stub stub;
    void *stack;
} Entry;

static Entry prepare_call(const Method *method, Link caller, Slot *top, uintptr_t target)
{
    transfer.target = target;
    transfer.method = metadata_id(method);
    if (caller.compiled && !caller.from_c)
        return (Entry){STUB_JUMP, top};
    caller.result_type = method->result_type;
    Link *link = (Link *)top - 1;
    *link = caller;
    return (Entry){STUB_CALL, link};
}

/* Delivers the result of a call to the top frame, which is compiled but invalid. */
static void return_to_invalid_frame(Thread *thread, Step *step)
{
    BasicType type = compiled_frame_at(thread, thread->stack.top).site->result;
    Value result = step->result;
    Ref reference = type == TYPE_REFERENCE ? result.ref : 0;
    ROOT(thread, reference);
    if (!deoptimize(thread, step))
        return;
    *step = (Step){.kind = STEP_RETURN, .result_type = type, .link = {.depth = thread->stack.top}, .result = result};
    if (reference)
        step->result.ref = reference;
}

static Value received_result(BasicType type)
{
    return (Value){.bits = is_floating(type) ? transfer.float_result : transfer.result};
}

/* Needs no lock. */
static ALWAYS_INLINE void receive_exit(Thread *thread, Exit exit, Step *step)
{
    uint32_t depth = stack_depth_of(thread, exit.stack);
    switch (exit.stub) {
    case STUB_INTERPRETER_ENTRY: {
        Link caller = stack_link_at(thread, depth);
        Slot *top = (Slot *)exit.stack + (caller.compiled && !caller.from_c ? 0 : 2);
        caller.result_type = 0;
        step->kind = STEP_CALL;
        step->link = caller;
        step->method = method_at((MethodId)transfer.method);
        step->arguments = receive_arguments(step->method, top);
        break;
    }
    case STUB_RETURNED:
        step->kind = STEP_RETURN;
        step->link = *(Link *)exit.stack;
        step->result_type = step->link.result_type;
        step->result = received_result(step->result_type);
        step->link.result_type = 0;
        break;
    case STUB_RETURNED_INVALID:
        step->kind = STEP_RETURN;
        step->link = (Link){.depth = depth, .compiled = true};
        step->result_type = compiled_frame_at(thread, depth).site->result;
        step->result = received_result(step->result_type);
        break;
    default: stack_set_top(thread, (Link){.depth = depth, .compiled = true}); step->kind = STEP_REQUEST;
    }
}

/* Before control enters compiled code above `top`. */
static void catch_up_with_invalidations(Thread *thread, Link top)
{
    stack_set_top(thread, top);
    if (UNLIKELY(thread->stack.code_epoch != code_epoch()))
        deoptimize_invalid_frames_later(thread);
}

/* Either carries out the step and returns no entry, or readies compiled code to carry it out. */
static ALWAYS_INLINE Entry take_step(Thread *thread, Step *step)
{
    Link top = {.depth = thread->stack.top, .compiled = thread->stack.top_is_compiled};
    uintptr_t *return_address = stack_at(thread, top.depth);
    switch (step->kind) {
    case STEP_RUN:
        if (UNLIKELY(renewal_claims_call(thread, step->link, step->method))) {
            step->kind = STEP_CALL;
            break;
        }
        catch_up_with_invalidations(thread, step->link);
        return prepare_call(step->method, step->link, send_arguments(step->method, step->arguments), step->target);
    case STEP_LOOP: {
        Frame frame = *stack_top_frame(thread);
        Slot *end = send_locals(stack_top_frame(thread));
        catch_up_with_invalidations(thread, frame_caller(&frame));
        return prepare_call(method_at(frame.method), frame_caller(&frame), end, step->target);
    }
    case STEP_RETURN:
        if (step->link.from_c) {
            stack_set_top(thread, step->link);
            step->kind = STEP_FINISH;
        } else if (step->link.compiled) {
            catch_up_with_invalidations(thread, step->link);
            return_address = stack_at(thread, step->link.depth);
            transfer.result = type_slots(step->result_type) == 2 ? step->result.bits : step->result.ref;
            if (!(*return_address & INVALID_RETURN_BIAS))
                return (Entry){STUB_RETURN, return_address};
            return_to_invalid_frame(thread, step);
        } else {
            interpret(thread, step);
        }
        break;
    case STEP_CATCH:
        catch_up_with_invalidations(thread, top);
        transfer.result = thread->exception;
        thread->exception = 0;
        *return_address = step->target;
        return (Entry){STUB_RETURN, return_address};
    case STEP_RESUME:
        catch_up_with_invalidations(thread, top);
        if (!(*return_address & INVALID_RETURN_BIAS))
            return (Entry){STUB_RESUME, return_address};
        step->kind = STEP_REQUEST;
        break;
    case STEP_CALL:
        if (step->method->kind == METHOD_NATIVE && step->method->bound)
            call_native(thread, step->method, step->arguments, step->link, step);
        else
            interpret(thread, step);
        break;
    case STEP_REQUEST: request_serve(thread, step); break;
    case STEP_THROW: unwind(thread, step); break;
    default: interpret(thread, step); break;
    }
    return (Entry){.stack = NULL};
}

/* Meanwhile another carrier may collect or read the stack, so what the step holds is put where that finds it. */
static NO_INLINE void wait_for_lock(Thread *thread, Step *step)
{
    bool returns = step->kind == STEP_RETURN;
    Ref result = returns && step->result_type == TYPE_REFERENCE ? step->result.ref : 0;
    ROOT(thread, result);
    if (returns)
        stack_set_top(thread, step->link);
    else if (step->kind == STEP_CALL)
        frame_push_entering(thread, step->method, step->arguments, step->link);
    carrier_lock();
    if (result)
        step->result.ref = result;
}

static ALWAYS_INLINE void run_without_lock(Thread *thread, Entry entry, Step *step)
{
    carrier_unlock(CARRIER_RUNNING);
    do {
        Exit exit = machine_run(thread, entry.stub, entry.stack);
        receive_exit(thread, exit, step);
        entry = (Entry){STUB_RESUME, exit.stack};
    } while (step->kind == STEP_REQUEST && request_serve_while_running(thread));
    if (!carrier_try_lock())
        wait_for_lock(thread, step);
}

bool drive(Thread *thread, Step *step)
{
    thread->transfer = &transfer;
    if (step->kind == STEP_SUSPEND)
        step->kind = thread->stack.top_is_compiled ? STEP_REQUEST : STEP_INTERPRET;
    while (step->kind != STEP_FINISH && step->kind != STEP_SUSPEND) {
        Entry entry = take_step(thread, step);
        if (entry.stack && carriers_are_several())
            run_without_lock(thread, entry, step);
        else if (entry.stack)
            receive_exit(thread, machine_run(thread, entry.stub, entry.stack), step);
    }
    thread->must_suspend = false;
    return step->kind == STEP_FINISH;
}

/* worker/verify/frame.c: operations on the frame of the instruction being verified. */
#include "worker/verify/verifier.h"

bool frame_at_entry(Verifier *verifier)
{
    const MemberInfo *method = &verifier->method->member;
    const Code *code = verifier->code;
    /* A method's descriptor_index comes just before its attributes. */
    const Signature *signature = signature_of(verifier, bytes_u2(method->attributes - 2));
    Type *slots = METHOD_NEW(verifier, Type, code->max_locals);
    Type *stack = METHOD_NEW(verifier, Type, code->max_stack);
    REQUIRE(signature && slots && stack);
    Frame *frame = &verifier->frame;
    *frame = (Frame){.locals = slots, .stack = stack};
    if (!(method->access & ACC_STATIC)) {
        frame->this_uninitialized = method->name->text[0] == '<' && verifier->this_type != OBJECT;
        slots[frame->local_count++] = frame->this_uninitialized ? UNINITIALIZED_THIS : verifier->this_type;
    }
    CHECK(frame->local_count + signature->slot_count <= code->max_locals);
    memcpy(slots + frame->local_count, signature->slots, signature->slot_count * sizeof(Type));
    frame->local_count += signature->slot_count;
    verifier->result_type = signature->result;
    verifier->handlers_stale = true;
    return true;
}

bool frame_load(Verifier *verifier, const Frame *from)
{
    Frame *frame = &verifier->frame;
    uint32_t touched = MAX(frame->local_count, from->local_count);
    for (uint32_t i = 0; i < touched; i++)
        frame->locals[i] = i < from->local_count ? from->locals[i] : TOP;
    for (uint32_t i = 0; i < from->depth; i++)
        frame->stack[i] = from->stack[i];
    frame->local_count = from->local_count;
    frame->depth = from->depth;
    frame->this_uninitialized = from->this_uninitialized;
    verifier->handlers_stale = true;
    return verifier_spend(verifier, touched + from->depth);
}

bool frame_replace(Verifier *verifier, Type old_type, Type new_type)
{
    Frame *frame = &verifier->frame;
    for (uint32_t i = 0; i < frame->local_count; i++) {
        if (frame->locals[i] == old_type) {
            frame->locals[i] = new_type;
            verifier->handlers_stale = true;
            if (verifier->inferring)
                REQUIRE(infer_note_access(verifier, i));
        }
    }
    for (uint32_t i = 0; i < frame->depth; i++) {
        if (frame->stack[i] == old_type)
            frame->stack[i] = new_type;
    }
    return verifier_spend(verifier, frame->local_count + frame->depth);
}

/* Every instruction comes here, but a handler that saw the locals at the one before need not see them again. */
bool frame_reach_handlers(Verifier *verifier)
{
    const Code *code = verifier->code;
    uint32_t bci = verifier->bci;
    if (!verifier->handlers_stale && !(verifier->marks[bci] & MARK_TRY_START))
        return true;
    verifier->handlers_stale = false;
    for (unsigned i = 0; i < code->handler_count; i++) {
        if (bci >= code->handlers[i].start && bci < code->handlers[i].end)
            REQUIRE(verifier->reach_handler(verifier, i));
    }
    return verifier_spend(verifier, code->handler_count);
}

void frame_report_overflow(Verifier *verifier)
{
    report_reason(verifier, "Exceeded max stack size.");
    report_verify_error(verifier, WORDING(verifier, "Operand stack overflow", "Stack size too large"));
}

static const char *inference_complaint(Type expected)
{
    switch (expected) {
    case INTEGER: return "Expecting to find integer on stack";
    case FLOAT: return "Expecting to find float on stack";
    case LONG:
    case LONG_SECOND: return "Expecting to find long on stack";
    case DOUBLE:
    case DOUBLE_SECOND: return "Expecting to find double on stack";
    default: return "Expecting to find object/array on stack";
    }
}

bool frame_pop_slow(Verifier *verifier, Type expected, const char *complaint)
{
    Frame *frame = &verifier->frame;
    if (frame->depth == 0) {
        report_reason(verifier, "Attempt to pop empty stack.");
        return REJECT(verifier,
                      WORDING(verifier, "Operand stack underflow", "Unable to pop operand off an empty stack"));
    }
    Type found = frame->stack[--frame->depth];
    if (type_is_assignable(verifier, found, expected))
        return true;
    report_mismatch(verifier, found, "stack", frame->depth, expected, "");
    if (!complaint || !type_is_object(found) || !type_is_object(expected))
        complaint = inference_complaint(expected);
    return REJECT(verifier, "%s", WORDING(verifier, "Bad type on operand stack", complaint));
}

bool frame_pop_wide(Verifier *verifier, Type expected)
{
    Frame *frame = &verifier->frame;
    /* HotSpot's type checker blames the lower slot if both are wrong. */
    if (!verifier->inferring && frame->depth > 0 && (frame->depth == 1 || frame->stack[frame->depth - 2] != expected))
        frame->depth--;
    else
        REQUIRE(frame_pop_slot(verifier, type_second_half(expected), NULL));
    return frame_pop_slot(verifier, expected, NULL);
}

#include "worker/jit/debug_info.h"

Location location_read(const uint8_t **stream)
{
    uint8_t head = *(*stream)++;
    Location location = {.kind = head & 7, .width = head >> 3};
    if (location.kind != LOCATION_NONE)
        location.number = debug_read(stream);
    return location;
}

Scope scope_at(const CompiledMethod *code, uint32_t offset)
{
    Scope scope = {.locations = code->debug + offset};
    scope.parent = (uint32_t)debug_read(&scope.locations);
    scope.method = method_at((MethodId)debug_read(&scope.locations));
    scope.bci = (uint32_t)debug_read(&scope.locations);
    scope.lock_count = (uint32_t)debug_read(&scope.locations);
    scope.elided_locks = (uint32_t)debug_read(&scope.locations);
    scope.local_count = (uint32_t)debug_read(&scope.locations);
    scope.stack_count = (uint32_t)debug_read(&scope.locations);
    return scope;
}

CompiledFrame compiled_frame_at(const Thread *thread, uint32_t depth)
{
    CompiledFrame frame = {.return_address = stack_at(thread, depth), .depth = depth};
    uintptr_t address = *frame.return_address & ~INVALID_RETURN_BIAS;
    frame.code = code_at(address);
    frame.site = code_site_at(frame.code, address);
    return frame;
}

static uint64_t *frame_slots(const CompiledFrame *frame)
{
    return (uint64_t *)(frame->return_address + 1);
}

Value compiled_frame_value(const CompiledFrame *frame, Location location)
{
    uint64_t bits = location.number;
    if (location.kind == LOCATION_REGISTER)
        bits = compiled_frame_registers(frame)[location.number];
    else if (location.kind == LOCATION_SLOT)
        bits = frame_slots(frame)[location.number];
    else if (location.width == WIDTH_REFERENCE && bits)
        bits = *(const Ref *)metadata_at((uint32_t)bits);
    return (Value){.bits = location.width == WIDTH_WIDE ? bits : (uint32_t)bits};
}

Ref compiled_frame_local(const CompiledFrame *frame, uint32_t offset, uint32_t index)
{
    Scope scope = scope_at(frame->code, offset);
    for (uint32_t slot = 0; slot < scope.local_count;) {
        Location location = location_read(&scope.locations);
        if (slot == index && location.width == WIDTH_REFERENCE && location.kind != LOCATION_OBJECT)
            return compiled_frame_value(frame, location).ref;
        slot += location.width == WIDTH_WIDE ? 2 : 1;
    }
    return 0;
}

void compiled_frame_visit_references(const CompiledFrame *frame, RefVisitor visit, void *context)
{
    for (unsigned registers = frame->site->reference_registers; registers; registers &= registers - 1)
        visit((Ref *)&compiled_frame_registers(frame)[__builtin_ctz(registers)], context);
    const uint8_t *stream = frame->code->debug + frame->site->objects;
    for (uint64_t count = debug_read(&stream); count; count--)
        visit((Ref *)&frame_slots(frame)[debug_read(&stream)], context);
}

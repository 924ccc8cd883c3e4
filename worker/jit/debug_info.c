#include "worker/jit/debug_info.h"

#include <string.h>

Location location_read(const uint8_t **stream)
{
    uint8_t head = *(*stream)++;
    Location location = {.kind = head & 7, .width = head >> 3};
    if (location.kind != LOCATION_NONE)
        location.number = debug_read(stream);
    return location;
}

ObjectRecord object_record_read(const uint8_t **stream)
{
    ObjectRecord object = {.id = (uint32_t)debug_read(stream)};
    object.class = class_at((ClassId)debug_read(stream));
    object.length = (int32_t)debug_read(stream);
    object.field_count = (uint32_t)debug_read(stream);
    return object;
}

FieldRecord field_record_read(const uint8_t **stream)
{
    FieldRecord field = {.offset = (uint32_t)debug_read(stream)};
    field.type = (BasicType)debug_read(stream);
    field.location = location_read(stream);
    return field;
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

/* Returns how many of the interpreter's slots the location fills. */
static uint32_t note_reference(Location location, unsigned *registers, bool *slots)
{
    if (location.width == WIDTH_REFERENCE && location.kind == LOCATION_REGISTER)
        *registers |= 1U << location.number;
    else if (location.width == WIDTH_REFERENCE && location.kind == LOCATION_SLOT)
        slots[location.number] = true;
    return location.width == WIDTH_WIDE ? 2 : 1;
}

/* A trap has no list of references, since it is seen only while its carrier waits for the VM lock. What counts is what
 * deoptimizing will read. Visits the slots, and returns the registers. */
static unsigned visit_trap_slots(const CompiledFrame *frame, RefVisitor visit, void *context)
{
    unsigned registers = 0;
    size_t slot_count = frame->code->frame_size / sizeof(uint64_t);
    bool slots[slot_count + 1];
    memset(slots, false, sizeof slots);
    for (uint32_t offset = frame->site->scope; offset;) {
        Scope scope = scope_at(frame->code, offset);
        uint32_t count = scope.local_count + scope.stack_count + (uint32_t)__builtin_popcount(scope.elided_locks);
        for (uint32_t filled = 0; filled < count;)
            filled += note_reference(location_read(&scope.locations), &registers, slots);
        offset = scope.parent;
    }
    const uint8_t *stream = frame->code->debug + frame->site->objects;
    CHECK(debug_read(&stream) == 0);
    for (uint64_t objects = debug_read(&stream); objects; objects--) {
        for (uint32_t fields = object_record_read(&stream).field_count; fields; fields--)
            note_reference(field_record_read(&stream).location, &registers, slots);
    }
    for (size_t slot = 0; slot < slot_count; slot++) {
        if (slots[slot])
            visit((Ref *)&frame_slots(frame)[slot], context);
    }
    return registers;
}

void compiled_frame_visit_references(const CompiledFrame *frame, RefVisitor visit, void *context)
{
    const CodeSite *site = frame->site;
    unsigned registers = site->reference_registers;
    if (site->kind == SITE_TRAP || site->kind == SITE_FAULT)
        registers = visit_trap_slots(frame, visit, context);
    else if (site->kind == SITE_LOCK || site->kind == SITE_THROW)
        registers |= 1U << site->operands[0]; /* A constant is in a register that holds no value. */
    for (; registers; registers &= registers - 1)
        visit((Ref *)&compiled_frame_registers(frame)[__builtin_ctz(registers)], context);
    const uint8_t *stream = frame->code->debug + site->objects;
    for (uint64_t count = debug_read(&stream); count; count--)
        visit((Ref *)&frame_slots(frame)[debug_read(&stream)], context);
}

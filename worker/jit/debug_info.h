/* worker/jit/debug_info.h: what a stopped compiled frame stands for.
 *
 * CompiledMethod.debug is a stream of LEB128 numbers, in records that sites share:
 *   scope:    parent, method, bci, lock count, elided locks, local count, stack count,
 *             then a location for each local, operand and elided lock (one for both slots of a wide value)
 *   objects:  slot count, the slots that hold references,
 *             object count, and for each its id, class, length, field count and (offset, type, location) of each field
 *   location: kind | width << 3, then a number unless the kind is LOCATION_NONE
 * A scope other than the innermost, and the innermost of a SITE_CALL, is in the middle of a call whose arguments it has
 * popped. Any other is at the start of its instruction. */
#ifndef CORDON_WORKER_JIT_DEBUG_INFO_H
#define CORDON_WORKER_JIT_DEBUG_INFO_H

#include "worker/jit/code.h"
#include "worker/runtime/frame.h"

typedef enum {
    LOCATION_NONE,
    LOCATION_REGISTER,
    LOCATION_SLOT,
    LOCATION_CONSTANT, /* The bits; for a reference, the id of a global, or zero. */
    LOCATION_OBJECT,   /* The id of an object that was never allocated. */
} LocationKind;

typedef enum { WIDTH_NARROW, WIDTH_WIDE, WIDTH_REFERENCE } Width;

typedef struct {
    LocationKind kind;
    Width width;
    uint64_t number;
} Location;

/* A box has two fields: its value, and at this offset the cache in which it may exist already. */
enum { BOX_CACHE_OFFSET = 0 };

/* The method has its arguments and has not yet taken its lock. */
enum { BCI_ENTERING = UINT16_MAX };

typedef struct {
    uint32_t parent;
    Method *method;
    uint32_t bci;
    uint32_t lock_count;
    uint32_t elided_locks; /* Bit n: the scope's nth lock was not taken. */
    uint32_t local_count;
    uint32_t stack_count;
    const uint8_t *locations;
} Scope;

typedef struct {
    CompiledMethod *code;
    const CodeSite *site;
    uintptr_t *return_address; /* Into `code`. Its spill slots lie above, and any saved registers below. */
    uint32_t depth;
} CompiledFrame;

typedef struct {
    uint32_t id;
    Class *class;
    int32_t length;
    uint32_t field_count;
} ObjectRecord;

typedef struct {
    uint32_t offset;
    BasicType type;
    Location location;
} FieldRecord;

static inline uint64_t debug_read(const uint8_t **stream)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*stream)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

Location location_read(const uint8_t **stream);
ObjectRecord object_record_read(const uint8_t **stream);
FieldRecord field_record_read(const uint8_t **stream);
Scope scope_at(const CompiledMethod *code, uint32_t offset);

CompiledFrame compiled_frame_at(const Thread *thread, uint32_t depth);

/* The depth of the return address to the caller of the frame at `depth`. */
static inline uint32_t compiled_frame_end(const CompiledMethod *code, uint32_t depth)
{
    return depth - (uint32_t)sizeof(uintptr_t) - code->frame_size;
}

static inline Link compiled_frame_caller(const Thread *thread, const CompiledFrame *frame)
{
    return stack_link_at(thread, compiled_frame_end(frame->code, frame->depth));
}

/* Not for a SITE_CALL. */
static inline uint64_t *compiled_frame_registers(const CompiledFrame *frame)
{
    return ((SavedRegisters *)frame->return_address - 1)->values;
}

/* The bits at a location other than LOCATION_OBJECT. */
Value compiled_frame_value(const CompiledFrame *frame, Location location);
/* The reference in a local of the scope at `offset`, or null. */
Ref compiled_frame_local(const CompiledFrame *frame, uint32_t offset, uint32_t index);
void compiled_frame_visit_references(const CompiledFrame *frame, RefVisitor visit, void *context);

#endif

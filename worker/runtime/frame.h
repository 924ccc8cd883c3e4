/* worker/runtime/frame.h: the frames of a Java stack, for the interpreter and the compiler's runtime.
 *
 * The stack grows down, and a place in it is named by its depth below `stack.high`. An interpreted frame is its locals
 * (local 0 highest, so that they overlap the arguments that the caller pushed), a Frame, and its operand stack.
 * A compiled frame is its spill slots under its caller's return address; while stopped it is named by the place of the
 * return address into its own code. Under a return address into the interpreter lies a Link instead of a frame.
 *
 * Slots describe themselves: 32 bits of value and a tag for references. A long or double takes two, high half first.
 * So the collector needs no analysis of interpreted code, subroutines included. */
#ifndef CORDON_WORKER_RUNTIME_FRAME_H
#define CORDON_WORKER_RUNTIME_FRAME_H

#include "worker/runtime/stack.h"

typedef uint64_t Slot;

#define SLOT_REFERENCE ((Slot)1 << 32)

/* Below `stack.limit` there is always room for saved registers, or for the Frame and this many slots of a call. */
enum { STACK_SLACK = 448, STACK_SLACK_SLOTS = 48 };

enum {
    /* Only the arguments and the Frame exist: the method is native, or is still being bound, compiled or locked. */
    FRAME_ENTERING = 1 << 0,
    /* The frame has taken a lock, so `lock_floor` is set. */
    FRAME_LOCKING = 1 << 1,
};

/* Names a stopped frame, and says how a result gets there. */
typedef struct {
    uint32_t depth; /* Zero at the bottom of the stack. */
    union {
        struct {
            bool compiled;
            bool from_c;           /* The result goes to java_call; the frame is only the next one to walk. */
            BasicType result_type; /* Only in a Link under a compiled frame. */
            uint8_t flags;         /* Only in a Frame, whose own flags they are. */
        };
        uint32_t special; /* Zero for a plain return to interpreted code. */
    };
} Link;

typedef struct {
    Link caller;
    MethodId method;
    uint32_t pc;         /* The metadata id of the current instruction in the method's Script. */
    uint32_t lock_floor; /* The depth of the lock stack before this frame's locks. */
    uint16_t local_count;
    uint16_t stack_count; /* As of the last call out; the arguments of a call in progress are the callee's. */
} Frame;

static inline void *stack_at(const Thread *thread, uint32_t depth)
{
    return thread->stack.high - depth;
}

static inline uint32_t stack_depth_of(const Thread *thread, const void *place)
{
    return (uint32_t)(thread->stack.high - (const uint8_t *)place);
}

static inline Frame *stack_top_frame(const Thread *thread)
{
    return stack_at(thread, thread->stack.top);
}

static inline void stack_set_top(Thread *thread, Link link)
{
    thread->stack.top = link.depth;
    thread->stack.top_is_compiled = link.compiled;
}

/* Local `n` is frame_locals(frame)[-n]. */
static inline Slot *frame_locals(Frame *frame)
{
    return (Slot *)(frame + 1) + frame->local_count - 1;
}

/* The newest operand. */
static inline Slot *frame_operands(Frame *frame)
{
    return (Slot *)frame - frame->stack_count;
}

static inline Link frame_caller(const Frame *frame)
{
    Link caller = frame->caller;
    caller.flags = 0;
    return caller;
}

/* Pushes `value` under `top` and returns the new top. */
static inline Slot *slots_push(Slot *top, BasicType type, Value value)
{
    if (type == TYPE_VOID)
        return top;
    if (type_slots(type) == 2)
        *--top = value.bits >> 32;
    *--top = (uint32_t)value.bits | (type == TYPE_REFERENCE ? SLOT_REFERENCE : 0);
    return top;
}

/* Reads the value whose first, highest slot is `first`. */
static inline Value slots_read(const Slot *first, BasicType type)
{
    return (Value){.bits = type_slots(type) == 2 ? first[0] << 32 | first[-1] : (uint32_t)first[0]};
}

uint32_t frame_bci(const Frame *frame);

/* The frame whose return address, or Link, lies at `depth`. */
Link stack_link_at(const Thread *thread, uint32_t depth);

/* The depth of the lowest byte that the top frame uses. */
uint32_t stack_used(const Thread *thread);

/* Makes the stack reach `depth` above its limit. May move the stack and collect; throws StackOverflowError or
 * OutOfMemoryError. */
MUST_CHECK bool stack_make_room(Thread *thread, size_t depth);
/* The same where nothing may collect or fail: it passes the maximum size and overdraws the ledger if it must. The first
 * `used` bytes are kept. */
void stack_force_room(Thread *thread, size_t depth, size_t used);

#endif

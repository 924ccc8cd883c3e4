/* worker/runtime/stack.c: the memory of Java stacks. */
#include <string.h>

#include "worker/host/host.h"
#include "worker/jit/code.h"
#include "worker/runtime/frame.h"
#include "worker/runtime/throw.h"

enum { INITIAL_SIZE = 1024, LARGEST_PACKED_SIZE = 16 * 1024 };

/* Our interpreted frames are larger than HotSpot's compiled ones, by which programs size their stacks. */
enum { SIZE_FACTOR = 3 };

#define DEFAULT_MAX_SIZE (16 * MIB)
#define SMALLEST_MAX_SIZE (256 * KIB)
#define LARGEST_MAX_SIZE (2 * GIB)

size_t stack_size_for(size_t requested)
{
    /* Runaway recursion should be a StackOverflowError under a small memory limit too. */
    if (!requested)
        return MIN(DEFAULT_MAX_SIZE, host_job()->policy.limits.memory / 8);
    return MAX(SMALLEST_MAX_SIZE, MIN(requested, LARGEST_MAX_SIZE / SIZE_FACTOR) * SIZE_FACTOR);
}

static size_t stack_size(const Thread *thread)
{
    return (size_t)(thread->stack.high - thread->stack.low);
}

static void move_to(Thread *thread, uint8_t *low, size_t size, size_t used)
{
    if (used)
        memcpy(low + size - used, thread->stack.high - used, used);
    stack_destroy(thread);
    uintptr_t old_limit = thread->stack.limit;
    thread->stack.low = low;
    thread->stack.high = low + size;
    thread->stack.limit = (uintptr_t)low + STACK_SLACK;
    /* One instruction, so that a request for a poll is not lost to it. */
    __sync_bool_compare_and_swap(&thread->poll_limit, old_limit, thread->stack.limit);
}

void stack_create(Thread *thread, size_t max_size)
{
    thread->stack.max_size = max_size;
    move_to(thread, memory_allocate_dirty(ARENA_STACKS, INITIAL_SIZE), INITIAL_SIZE, 0);
    thread->poll_limit = thread->stack.limit;
}

void stack_destroy(Thread *thread)
{
    memory_free(ARENA_STACKS, thread->stack.low, stack_size(thread));
    thread->stack.low = thread->stack.high = NULL;
}

uint32_t stack_used(const Thread *thread)
{
    if (!thread->stack.top)
        return 0;
    if (thread->stack.top_is_compiled)
        return thread->stack.top + (uint32_t)sizeof(SavedRegisters);
    return stack_depth_of(thread, frame_operands(stack_top_frame(thread)));
}

void stack_pack(Thread *thread)
{
    size_t size = stack_size(thread);
    size_t used = stack_used(thread);
    uint8_t *low = used && size <= LARGEST_PACKED_SIZE ? memory_try_allocate(ARENA_STACKS, used) : NULL;
    if (!low)
        return;
    move_to(thread, low, used, used);
    thread->stack.unpacked_size = (uint32_t)size;
}

void stack_unpack(Thread *thread)
{
    size_t size = thread->stack.unpacked_size;
    thread->stack.unpacked_size = 0;
    if (size)
        move_to(thread, memory_allocate_dirty(ARENA_STACKS, size), size, stack_size(thread));
}

static size_t next_size(const Thread *thread, size_t needed)
{
    return align_up(MAX(needed, MIN(2 * stack_size(thread), thread->stack.max_size)), 16);
}

bool stack_make_room(Thread *thread, size_t depth)
{
    size_t needed = depth + STACK_SLACK;
    if (needed <= stack_size(thread))
        return true;
    if (needed > thread->stack.max_size) {
        throw_stack_overflow(thread);
        return false;
    }
    size_t size = next_size(thread, needed);
    uint8_t *low = memory_try_allocate(ARENA_STACKS, size);
    if (!low) {
        if (!heap_make_room(thread, ARENA_STACKS, size))
            return false;
        low = memory_allocate_dirty(ARENA_STACKS, size);
    }
    move_to(thread, low, size, stack_used(thread));
    return true;
}

void stack_force_room(Thread *thread, size_t depth, size_t used)
{
    size_t needed = depth + STACK_SLACK;
    if (needed <= stack_size(thread))
        return;
    size_t size = next_size(thread, needed);
    uint8_t *low = memory_try_allocate(ARENA_STACKS, size);
    if (!low) {
        size = align_up(needed, 16);
        low = memory_allocate_dirty(ARENA_STACKS, size);
    }
    move_to(thread, low, size, used);
}

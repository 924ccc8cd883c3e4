#include "worker/runtime/timers.h"

enum { INITIAL_CAPACITY = 16 };

static void place(Timers *timers, uint32_t index, Timer timer)
{
    timers->entries[index] = timer;
    timer.thread->timer_index = index;
}

/* Fills the hole at `index` with `timer`, moving the hole up or down first until the heap is in order. */
static void settle(Timers *timers, uint32_t index, Timer timer)
{
    const Timer *entries = timers->entries;
    for (; index > 1 && timer.deadline < entries[index / 2].deadline; index /= 2)
        place(timers, index, entries[index / 2]);
    for (uint32_t child = index * 2; child <= timers->count; index = child, child *= 2) {
        if (child < timers->count && entries[child + 1].deadline < entries[child].deadline)
            child++;
        if (timer.deadline <= entries[child].deadline)
            break;
        place(timers, index, entries[child]);
    }
    place(timers, index, timer);
}

void timers_add(Timers *timers, Thread *thread, int64_t deadline)
{
    ASSERT(thread->timer_index == 0);
    if (timers->count + 1 >= timers->capacity) {
        uint32_t capacity = MAX(timers->capacity + timers->capacity / 2, INITIAL_CAPACITY);
        timers->entries =
            memory_resize(ARENA_STACKS, timers->entries, timers->capacity * sizeof(Timer), capacity * sizeof(Timer));
        timers->capacity = capacity;
    }
    settle(timers, ++timers->count, (Timer){.deadline = deadline, .thread = thread});
}

void timers_remove(Timers *timers, Thread *thread)
{
    uint32_t index = thread->timer_index;
    if (index == 0)
        return;
    thread->timer_index = 0;
    Timer last = timers->entries[timers->count--];
    if (last.thread != thread)
        settle(timers, index, last);
}

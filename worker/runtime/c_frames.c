/* The C frames of a thread that blocks: kept in an arena while it is off its carrier, to which it must then return. */
#include "worker/runtime/c_stack.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/native.h"
#include "worker/runtime/scheduler.h"

#include <sanitizer/asan_interface.h>

static uint8_t *base_of(const Thread *thread)
{
    return carriers[thread->core].c_stack_base;
}

/* The next fiber lays out other frames here, and these come back without their red zones. */
static void drop_frames(Thread *thread, uint8_t *low)
{
    ASAN_UNPOISON_MEMORY_REGION(low, (size_t)(base_of(thread) - low));
}

static void save_frames(Thread *thread, uint8_t *low)
{
    size_t size = (size_t)(base_of(thread) - low);
    drop_frames(thread, low);
    thread->c_frames = memory_allocate_dirty(ARENA_STACKS, size);
    thread->c_frames_size = (uint32_t)size;
    memcpy(thread->c_frames, low, size);
}

void thread_block(Thread *thread)
{
    thread->must_suspend = false;
    c_stack_leave(thread, save_frames, base_of(thread));
    memory_free(ARENA_STACKS, thread->c_frames, thread->c_frames_size);
    thread->c_frames = NULL;
    thread->c_frames_size = 0;
    native_exclude_others(thread);
}

void thread_restart(Thread *thread)
{
    thread->roots = NULL;
    thread->core = (uint8_t)core_index();
    thread->is_restarting = true;
    c_stack_leave(thread, drop_frames, base_of(thread));
    UNREACHABLE();
}

/* Where the variable at `address` is now. */
static void *locate(const Thread *thread, void *address)
{
    uintptr_t offset = (uintptr_t)address - ((uintptr_t)base_of(thread) - thread->c_frames_size);
    return offset < thread->c_frames_size ? thread->c_frames + offset : address;
}

void thread_visit_references(Thread *thread, RefVisitor visit, void *context)
{
    visit(&thread->object, context);
    visit(&thread->exception, context);
    visit(&thread->awaited, context);
    visit(&thread->scoped_value_cache, context);
    for (LockEntry *entry = thread->locks; entry != thread->lock_top; entry++)
        visit(&entry->object, context);
    for (Root *root = thread->roots; root; root = root->next) {
        root = locate(thread, root);
        if (!root->signature) {
            visit(locate(thread, root->first), context);
            continue;
        }
        Value *arguments = locate(thread, root->first);
        for (unsigned i = 0; i < root->signature->argument_count; i++)
            if (root->signature->argument_types[i] == TYPE_REFERENCE)
                visit(&arguments[i].ref, context);
    }
}

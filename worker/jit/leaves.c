#include "worker/jit/leaves.h"

#include "worker/runtime/arraycopy.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/monitor.h"
#include "worker/runtime/scheduler.h"

static MethodId select_method(ClassId receiver, MethodId method)
{
    return metadata_id(class_select(class_at(receiver), method_at(method)));
}

/* Returns null if the copy would need a collection, a finalizer or an exception. */
static Ref clone_at_hand(Ref object)
{
    Thread *thread = thread_current();
    Class *class = object_class(object);
    bool fits = heap_object_size(object) <= (thread->buffer.end - thread->buffer.top) * sizeof(uint64_t);
    return fits && !class->finalizable && class_is_cloneable(class) ? heap_clone(thread, object) : 0;
}

static int32_t copy_array(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count)
{
    return array_try_copy(source, source_index, target, target_index, count);
}

/* Offsets are from the objects' starts, and compiled code has checked everything. */
static void copy_bytes(Ref source, size_t source_offset, Ref target, size_t target_offset, size_t size)
{
    elements_move(object_address(target) + target_offset, object_address(source) + source_offset, size);
}

static void copy_references(Ref source, size_t source_offset, Ref target, size_t target_offset, size_t size)
{
    const Ref *first = (const Ref *)(object_address(target) + target_offset);
    snapshot_keep_all(first, size / sizeof(Ref));
    copy_bytes(source, source_offset, target, target_offset, size);
    if (size)
        heap_references_written(first, size / sizeof(Ref));
}

#define LEAF_AS_ROW(name, leaf) {.function = (void (*)(void))leaf},
#define KERNEL_AS_ROW(owner, name, descriptor, effect, kernel) \
    {(void (*)(void))kernel, owner, name, descriptor, effect},
const LeafFunction leaf_functions[] = {LEAVES(LEAF_AS_ROW) KERNELS(KERNEL_AS_ROW){0}};

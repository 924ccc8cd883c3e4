/* worker/gc/heap.h: allocation and collection.
 * A function that takes a Thread may collect, and on failure returns null or false with an exception pending. It runs
 * no Java code unless it throws, and lets no other thread run unless it says so. New objects are zeroed. */
#ifndef CORDON_WORKER_GC_HEAP_H
#define CORDON_WORKER_GC_HEAP_H

#include "worker/gc/object.h"

/* A thread's private run of zeroed young words, as references: `top` is the next object. Whoever bumps `top` writes the
 * header, and an array's length, before anything can collect. The scheduler hands the buffer from thread to thread. */
typedef struct {
    uint64_t top;
    uint64_t end;
} AllocationBuffer;

/* Reads the heap's sizes and modes from the job's options. */
void heap_initialize(void);

/* `class` is concrete. Does not initialize it or register a finalizer, which Object's constructor does. */
Ref heap_new_object(Thread *thread, Class *class);
/* Throws NegativeArraySizeException too. */
Ref heap_new_array(Thread *thread, Class *array_class, int32_t length);
Ref heap_new_primitive_array(Thread *thread, BasicType element, int32_t length);
/* A java.lang.Class of `words` words with `vmwords` set. */
Ref heap_new_mirror(Thread *thread, uint32_t words);
/* A shallow copy with a fresh mark word. */
Ref heap_clone(Thread *thread, Ref object);

/* After writing `count` references from `first` without object_store, as with memmove. Unless they are in a new
 * object, snapshot_keep_all comes before. */
void heap_references_written(const Ref *first, size_t count);

size_t heap_object_size(Ref object);
/* Calls `visit`, which must not allocate, for every object: for garbage that has not been collected too. One that
 * is handed to the program needs snapshot_keep. */
void heap_visit_objects(void (*visit)(Ref object, void *context), void *context);

/* Makes sure that the ledger has `size` more bytes for `arena`, collecting and shrinking the heap if it must. Throws
 * OutOfMemoryError otherwise. */
MUST_CHECK bool heap_make_room(Thread *thread, Arena arena, size_t size);

/* For a carrier without the VM lock, which it takes only for a moment: makes room for `words` in the thread's buffer,
 * so that allocating them needs no lock. False if that would take more, such as a collection. */
MUST_CHECK bool heap_refill_while_running(Thread *thread, size_t words);

/* For callers that can let other threads run. Before these give up they block, so that cleaners and finalizers can
 * free what dead objects hold. */
Ref heap_new_object_blocking(Thread *thread, Class *class);
Ref heap_new_array_blocking(Thread *thread, Class *array_class, int32_t length);
MUST_CHECK bool heap_make_room_blocking(Thread *thread, Arena arena, size_t size);

typedef enum {
    CAUSE_ALLOCATION,
    CAUSE_LARGE_OBJECT,
    CAUSE_SYSTEM_GC,
    CAUSE_METADATA,
    CAUSE_STRESS,
    CAUSE_INITIAL_MARK,
    CAUSE_FINAL_REMARK,
    CAUSE_CYCLE,
} CollectionCause;

void heap_collect_fully(Thread *thread, CollectionCause cause);
/* Runs the collection that the ledger asked for, if any, and keeps a concurrent cycle going. For thread_poll. */
void heap_poll(Thread *thread);

/* From now on no other core works for the collector, as a reset or an image of the metadata requires. */
void heap_keep_to_one_core(void);

/* Bytes, since the heap was initialized. */
uint64_t heap_allocated_size(void);
/* Runtime.maxMemory, totalMemory and freeMemory. */
size_t heap_max_size(void);
size_t heap_committed_size(void);
size_t heap_free_size(void);
size_t heap_used_size(void);

#endif

/* worker/gc/globals.h: the only way for metadata to refer to the heap.
 * A global is a reference slot at a fixed address below the heap, which the collector keeps up to date. Read it
 * directly; write it through global_set. Nothing here collects or throws. */
#ifndef CORDON_WORKER_GC_GLOBALS_H
#define CORDON_WORKER_GC_GLOBALS_H

#include "worker/memory/layout.h"

/* Globals that live and die together. All zeros is an empty set. */
typedef struct {
    uint32_t chunks;
    uint32_t free;
} GlobalSet;

/* Always roots. */
GlobalSet *globals_strong(void);
/* Set to null by the full collection that finds their object unreachable, even for finalizers. */
GlobalSet *globals_weak(void);

Ref *global_new(GlobalSet *set, Ref value);
void global_set(Ref *global, Ref value);
void global_free(GlobalSet *set, Ref *global);
void globals_release(GlobalSet *set);

/* For the collector. The second visits only those globals, of any set, that may refer to young objects. */
void globals_visit(const GlobalSet *set, RefVisitor visit, void *context);
void globals_visit_young(RefVisitor visit, void *context);

/* For an image. Later globals lie in other pages, and freeing a sealed one only clears it. Each set must be closed. */
void globals_seal(void);
void globals_close(GlobalSet *set);
bool global_is_sealed(const Ref *global);
/* Clears every global that is not sealed, and leaves it allocated. Returns the size of the sealed ones' memory, which
 * the caller puts back as it was. */
size_t globals_rewind(void);

/* Visits the memory of all globals, for an image. */
void globals_visit_memory(RangeVisitor visit, void *context);

#endif

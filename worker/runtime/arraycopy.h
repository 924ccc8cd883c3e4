/* worker/runtime/arraycopy.h: System.arraycopy, and what Object.clone copies. */
#ifndef CORDON_WORKER_RUNTIME_ARRAYCOPY_H
#define CORDON_WORKER_RUNTIME_ARRAYCOPY_H

#include "worker/link/link.h"
#include "worker/runtime/thread.h"

/* The whole of System.arraycopy, except that it returns false where that throws. Repeating such a call through
 * array_copy gives the right exception and the same contents. Neither collects nor throws. */
bool array_try_copy(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count);

/* May throw, and collects only then. */
void array_copy(Thread *thread, Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count);

/* Whether Object.clone copies its instances. The VM keeps state for each reference, loader and thread, which a copy
 * would share with the original and outlive. */
static inline bool class_is_cloneable(Class *class)
{
    return class_is_array(class) ||
           (class->shape < SHAPE_SOFT_REFERENCE && class_is_subtype(class, core_class(CORE_CLONEABLE)) &&
            !class_is_subtype(class, core_class(CORE_CLASS_LOADER)) &&
            !class_is_subtype(class, core_class(CORE_THREAD)));
}

#endif

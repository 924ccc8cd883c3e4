/* worker/runtime/callers.h: on whose behalf the running native was called, judged by its thread's stack. The library
 * reflects and defines classes for itself too: for lambdas, enums, proxies and the class path. Nothing here collects or
 * throws. */
#ifndef CORDON_WORKER_RUNTIME_CALLERS_H
#define CORDON_WORKER_RUNTIME_CALLERS_H

#include "worker/runtime/thread.h"

/* Whether guest code called the API of reflection, of method handle lookup or of stack walking, and nothing but that
 * API's implementation lies between it and the native. */
bool callers_guest_is_reflecting(Thread *thread);

/* Whether a built-in loader is fetching a class from the class path, with no guest code between it and the native. */
bool callers_are_loading_class(Thread *thread);

typedef enum {
    AUTHOR_LIBRARY,    /* It wrote the bytes itself, if perhaps with names that a guest chose. */
    AUTHOR_CLASS_PATH, /* A built-in loader read them. */
    AUTHOR_GUEST,
} Author;

/* For the natives of ClassLoader that define a class: where its bytes come from. */
Author callers_class_author(Thread *thread);

#endif

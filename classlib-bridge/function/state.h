/* classlib-bridge/function/state.h: what the files of this folder share. All zeros is the state of any other run. */
#ifndef CORDON_CLASSLIB_BRIDGE_FUNCTION_STATE_H
#define CORDON_CLASSLIB_BRIDGE_FUNCTION_STATE_H

#include "worker/memory/memory.h"

typedef struct {
    bool is_frozen;  /* It is as it was captured or marked, and no thread has run since. */
    bool has_served; /* A call has come since it was frozen. */
    bool has_image;  /* Of its own. */
    uint32_t improvements;
    /* By clock_now: when the threads last stopped, when they last went on, and how long they have stood in all. */
    int64_t paused_at;
    int64_t resumed_at;
    int64_t paused_for;
    struct Generator *generators;
} FunctionState;

MODULE_STATE(FunctionState, function_state, STATE_FUNCTION);

#endif

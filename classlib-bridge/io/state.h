/* classlib-bridge/io/state.h: the roots of everything that the I/O natives keep. All zeros is the state at boot. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_STATE_H
#define CORDON_CLASSLIB_BRIDGE_IO_STATE_H

#include "worker/memory/memory.h"
#include "worker/runtime/thread.h"

typedef struct {
    struct {
        struct GuestFile **table; /* By number; NULL where none is open. */
        uint32_t capacity;
        uint32_t lowest_free; /* No number below it is free. */
        uint32_t open;
        /* Those of `open` that the open-files limit leaves out. */
        uint32_t class_path_jars;
        uint32_t detached;
    } files;
    uint64_t unmeasured_growth; /* Of files, for kernel_memory.c. */
    struct {
        struct Mapping *sorted;
        uint32_t count;
        uint32_t capacity;
    } mappings;
    struct {
        struct ScratchEntry *entries;
        size_t count;
    } scratch;
    ThreadQueue held_threads; /* See suspend.h, as for the next. */
    bool holds_threads;
    bool notes_origins; /* A function is being initialized, and its state is to be kept. */
    uint32_t zip_streams;
} IoState;

MODULE_STATE(IoState, io_state, STATE_FILES);

#endif

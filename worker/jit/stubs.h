/* worker/jit/stubs.h: the border between C and compiled code.
 *
 * Compiled code runs on the Java stack, keeps no register across a call, and never has a C frame above or below it.
 * It leaves through a stub, which returns to the driver; only leaf functions, which neither collect nor throw, are
 * called directly, on the C stack. Stubs sit at fixed places at the start of the code arena. */
#ifndef CORDON_WORKER_JIT_STUBS_H
#define CORDON_WORKER_JIT_STUBS_H

#include "worker/memory/layout.h"

typedef enum {
    /* Out of compiled code. Each names the Exit that the driver sees. */
    STUB_INTERPRETER_ENTRY, /* A call of a method without code, or whose code found no stack or a request to poll. */
    STUB_REQUEST,           /* Saves all registers; the return address names a CodeSite. */
    STUB_RETURNED_INVALID,  /* A call has returned to a frame whose code is no longer valid. */
    STUB_RETURNED,          /* The return address under a frame that the driver called. */
    /* Into compiled code. */
    STUB_CALL,   /* Calls Transfer.target with the Transfer's arguments. */
    STUB_JUMP,   /* The same where a return address is on the stack already. */
    STUB_RETURN, /* Returns Transfer.result. */
    STUB_RESUME, /* Undoes STUB_REQUEST. */
    /* Called by compiled code. */
    STUB_LEAF,
    STUB_COPY,  /* In place of STUB_LEAF for LEAF_COPY_BYTES: makes short copies itself. */
    STUB_SHADE, /* snapshot_shade_all for the slot at SCRATCH, which may be one of null. Keeps the other registers. */
    STUB_COUNT,
} Stub;

enum { STUB_SIZE = 384 };

static inline uintptr_t stub_address(Stub stub)
{
    return CODE_BASE + (size_t)stub * STUB_SIZE;
}

enum { INTEGER_ARGUMENT_REGISTERS = 8, FLOAT_ARGUMENT_REGISTERS = 8, TRANSFER_WORDS = 256 };

/* What crosses the border, and the arguments of a compiled call that find no register. Each carrier has one. Nothing
 * in it outlives the entry of the method that it is meant for, so the collector ignores it. */
typedef struct Transfer {
    uint64_t integers[INTEGER_ARGUMENT_REGISTERS];
    uint64_t floats[FLOAT_ARGUMENT_REGISTERS];
    uintptr_t target;
    uint64_t method;
    uint64_t result;
    uint64_t float_result;
    /* Compiled code holds no address in the C program, and finds leaf functions here. */
    const struct LeafFunction *leaves;
    uint64_t overflow[TRANSFER_WORDS];
} Transfer;

/* Hands out the places of a call's arguments in order, as indexes of the 64-bit words of a Transfer. */
typedef struct {
    uint32_t integers;
    uint32_t floats;
    uint32_t overflow;
} ArgumentPlaces;

enum {
    FIRST_FLOAT_PLACE = offsetof(Transfer, floats) / sizeof(uint64_t),
    FIRST_OVERFLOW_PLACE = offsetof(Transfer, overflow) / sizeof(uint64_t),
};

static inline uint32_t argument_place(ArgumentPlaces *places, bool floating)
{
    if (floating && places->floats < FLOAT_ARGUMENT_REGISTERS)
        return FIRST_FLOAT_PLACE + places->floats++;
    if (!floating && places->integers < INTEGER_ARGUMENT_REGISTERS)
        return places->integers++;
    return FIRST_OVERFLOW_PLACE + places->overflow++;
}

/* Writes the stubs, before the first compilation. */
void stubs_generate(void);

#endif

/* worker/jit/x86_64/convention.h: what compiled code keeps in which register, and how it reaches the VM's memory.
 * An int or reference in a register or slot has zeros above it, so either can index an address. */
#ifndef CORDON_WORKER_JIT_X86_64_CONVENTION_H
#define CORDON_WORKER_JIT_X86_64_CONVENTION_H

#include "worker/jit/stubs.h"
#include "worker/jit/x86_64/assembler.h"
#include "worker/runtime/thread.h"

#define THREAD R15
#define HEAP R14
/* Never allocated: any instruction sequence may use them. SCRATCH also carries the Method of a call, and its result. */
#define SCRATCH RAX
#define VECTOR_SCRATCH XMM15

typedef uint32_t RegisterSet;

#define REGISTER_BIT(reg) ((RegisterSet)1 << (reg))
#define GENERAL_REGISTERS (0x3fffU & ~REGISTER_BIT(SCRATCH) & ~REGISTER_BIT(RSP))
#define VECTOR_REGISTERS (0x7fffU << XMM0)
/* Those that C functions keep. */
#define LEAF_SAVED_REGISTERS (REGISTER_BIT(RBX) | REGISTER_BIT(RBP) | REGISTER_BIT(R12) | REGISTER_BIT(R13))

#define FOR_EACH_REGISTER(variable, set)                       \
    for (RegisterSet left_ = (set); left_; left_ &= left_ - 1) \
        for (Register variable = (Register)__builtin_ctz(left_); (variable) != NO_REGISTER; (variable) = NO_REGISTER)

/* The register of an argument place below FIRST_OVERFLOW_PLACE. The first six are the C ABI's. */
static inline Register argument_register(uint32_t place)
{
    static const Register integers[INTEGER_ARGUMENT_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9, R10, R11};
    return place < FIRST_FLOAT_PLACE ? integers[place] : (Register)(XMM0 + place - FIRST_FLOAT_PLACE);
}

#define THREAD_FIELD(field) based(THREAD, offsetof(Thread, field))

/* The byte at `offset` of the object in a register. */
static inline Operand in_object(Register object, int64_t offset)
{
    return indexed(HEAP, object, 3, offset);
}

/* The byte at `offset` of the metadata whose id is in a register; with NO_REGISTER, `offset` includes the id. */
static inline Operand in_metadata(Register id, size_t offset)
{
    return indexed(HEAP, id, 0, (int64_t)(VM_BASE + offset - HEAP_BASE));
}

#define SNAPSHOT_FIELD(field) in_metadata(NO_REGISTER, metadata_id(&heap_snapshot->field))

#endif

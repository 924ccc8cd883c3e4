/* worker/image/hints/format.h: a sample is a SampleHint, its classes, and its methods. Each record is followed by what
 * it counts. Both sides are one build, so structs travel as they are. */
#ifndef CORDON_WORKER_IMAGE_HINTS_FORMAT_H
#define CORDON_WORKER_IMAGE_HINTS_FORMAT_H

#include "worker/interp/script.h"
#include "worker/link/loader.h"

typedef struct {
    uint32_t class_count;
    uint32_t method_count;
} SampleHint;

/* A class whose state has changed, in the order of loading. If it is new, `id` holds within the sample and a name
 * follows. A class of the image has the same id on both sides. */
typedef struct {
    ClassId id;
    uint16_t name_length;
    uint8_t loader; /* A LoaderKind. */
    uint8_t state;  /* A ClassState. */
} ClassHint;

typedef enum __attribute__((packed)) {
    HEAT_NONE,        /* It is native, or ran only in the place of code that had inlined it. */
    HEAT_INTERPRETED, /* It was called, and has no code. */
    HEAT_QUICK,       /* Its quick code ran. */
    HEAT_HOT,         /* The call compiled it, or its code had to trap. */
} Heat;

typedef struct {
    ClassId class;
    uint16_t index;
    uint16_t instruction_count;
    uint16_t loop_count;
    uint16_t heat;
} MethodHint;

typedef struct {
    uint16_t bci;
    uint8_t notes;
    uint8_t is_linked;
    uint8_t branch_counts[2];
    uint8_t has_profile; /* A ClassProfile follows. */
    uint8_t unused;
} InstructionHint;

/* Where compiled code took over from the interpreter. */
typedef struct {
    uint16_t bci;
    uint16_t locks;
} LoopHint;

/* The pool index of what an ldc loads, or zero for any other instruction. */
static inline uint16_t loaded_constant(const uint8_t *instruction)
{
    return instruction[0] == OP_LDC ? instruction[1] : instruction[0] == OP_LDC_W ? bytes_u2(instruction + 1) : 0;
}

/* Whether script_link takes the instruction. */
static inline bool opcode_is_linked(Opcode opcode)
{
    return (opcode >= OP_GETSTATIC && opcode <= OP_NEW) || opcode == OP_ANEWARRAY || opcode == OP_CHECKCAST ||
           opcode == OP_INSTANCEOF || opcode == OP_MULTIANEWARRAY;
}

static inline bool instruction_is_linked(const Method *method, uint32_t bci)
{
    const uint8_t *bytes = method->info->code.bytes + bci;
    uint16_t constant = loaded_constant(bytes);
    ConstantTag tag = constant ? method->owner->file->tags[constant] : 0;
    if (tag == CONSTANT_CLASS || bytes[0] == OP_MULTIANEWARRAY)
        return linked_class(method->owner, constant ? constant : bytes_u2(bytes + 1)) != NULL;
    if (tag == CONSTANT_STRING || tag == CONSTANT_METHOD_TYPE || tag == CONSTANT_METHOD_HANDLE)
        return linked_constant(method->owner, constant) != NULL;
    return opcode_is_linked(bytes[0]) && method->script->code[bci].opcode >= OPCODE_COUNT;
}

#endif

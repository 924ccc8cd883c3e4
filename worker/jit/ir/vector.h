/* worker/jit/ir/vector.h: the body of an IR_VECTOR_LOOP.
 *
 * The node runs the first rounds of a counted loop several at a time, and leaves the rest to the scalar loop after it.
 * It cannot trap or stop. Its first input is the number of rounds, a long that is a multiple of `lanes`; its value, if
 * it has one, is that of the loop's one accumulator afterwards. */
#ifndef CORDON_WORKER_JIT_IR_VECTOR_H
#define CORDON_WORKER_JIT_IR_VECTOR_H

#include "worker/jit/ir/graph.h"

enum { MAX_VECTOR_STEPS = 96, MAX_VECTOR_REGISTERS = 14, MAX_VECTOR_STREAMS = 9, VECTOR_BYTES = 32 };

/* Steps use the scalar operations, lane by lane, and give three of them another meaning. */
#define VECTOR_BROADCAST IR_PARAMETER /* Every lane is input `detail`. */
#define VECTOR_COUNTER IR_CONSTANT    /* The loop's counter in each lane's round. It starts from input `detail`. */
#define VECTOR_ACCUMULATOR IR_PHI     /* Starts from input `detail`. */

typedef struct {
    Operation operation;
    BasicType type;  /* Of a lane. */
    BasicType other; /* Of the array's elements, or of what the first operand holds. */
    Condition condition;
    uint8_t result; /* Virtual registers; the result may be an operand's. */
    uint8_t operands[4];
    uint8_t operand_count;
    int32_t detail; /* A load's or store's stream; the distance of a shift with one operand; a RoundingMode. */
} VectorStep;

/* Consecutive elements, or one that every round loads: the inputs that hold the array and the first round's index. */
typedef struct {
    uint8_t array;
    uint8_t index;
    BasicType type;
    bool is_fixed;
} VectorStream;

typedef struct VectorLoop {
    VectorStep steps[MAX_VECTOR_STEPS];
    VectorStream streams[MAX_VECTOR_STREAMS];
    uint32_t step_count;
    uint32_t stream_count;
    uint32_t register_count;
    uint32_t lanes;
    bool falls;          /* The counter does, so lane 0 has the latest of a vector's rounds. */
    Operation reduction; /* How the accumulator's lanes combine. */
    uint8_t accumulator; /* Its register. */
    uint8_t accumulated; /* The step that gives its next value. */
} VectorLoop;

static inline bool vector_step_is_setup(const VectorStep *step)
{
    return step->operation <= IR_PHI;
}

/* Whether this machine has the step. */
bool vector_step_is_supported(const VectorStep *step, uint32_t lanes);

#endif

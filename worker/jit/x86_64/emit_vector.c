/* worker/jit/x86_64/emit_vector.c: vector loops in AVX2. With four lanes, 32-bit values fill only half a register. */
#include "worker/jit/backend/emitter.h"
#include "worker/jit/ir/vector.h"

#define PACKED(opcode) (PREFIX_66 | ESCAPE_0F | (opcode))
#define PACKED_38(opcode) (PREFIX_66 | ESCAPE_0F38 | (opcode))
#define PACKED_3A(opcode) (PREFIX_66 | ESCAPE_0F3A | (opcode))

enum {
    VEX_LOAD_UNALIGNED = PREFIX_F3 | ESCAPE_0F | 0x6f,
    VEX_STORE_UNALIGNED = PREFIX_F3 | ESCAPE_0F | 0x7f,
    VEX_SHUFFLE_BYTES = PACKED_38(0x00),
    VEX_SHUFFLE_WORDS = PACKED(0x70),
    VEX_PERMUTE_QUADS = PACKED_3A(0x00) | WIDE | VECTOR_256,
    VEX_EXTRACT_HALF = PACKED_3A(0x39) | VECTOR_256,
    VEX_BLEND = PACKED_3A(0x4c),
    VEX_EQUAL_WORDS = PACKED(0x76),
    VEX_GREATER_WORDS = PACKED(0x66),
    VEX_EQUAL_QUADS = PACKED_38(0x29),
    VEX_GREATER_QUADS = PACKED_38(0x37),
    VEX_MULTIPLY_LOW_WORDS = PACKED(0xf4),
    VEX_MULTIPLY_SIGNED_WORDS = PACKED_38(0x28),
    VEX_BLEND_WORDS = PACKED_3A(0x02),
    VEX_ROUND_DOUBLES = PACKED_3A(0x09),
    VEX_WIDEN_WORDS = PACKED_38(0x25),
    VEX_SUM_BYTES = PACKED(0xf6),
    VEX_SUM_BYTE_PAIRS = PACKED_38(0x04),
    VEX_SUM_SHORT_PAIRS = PACKED(0xf5),
    VEX_FUSED_PACKED = PACKED_38(0xb8),
};

/* For a shuffle of four: the first and the third come first. */
enum { EVEN_PIECES = 0x08 };

#define BITWISE(opcode)                            \
    {                                              \
        [TYPE_FLOAT... TYPE_LONG] = PACKED(opcode) \
    }
#define FLOATING(opcode) [TYPE_FLOAT] = (opcode), [TYPE_DOUBLE] = PREFIX_66 | (opcode)

/* Zero where there is no instruction. In narrow lanes there is none for what needs the upper bits of an int. */
static const unsigned opcodes[IR_SQUARE_ROOT + 1][TYPE_VOID] = {
    [IR_ADD] = {FLOATING(VEX_ADD), [TYPE_BYTE] = PACKED(0xfc), PACKED(0xfd), PACKED(0xfe), PACKED(0xd4)},
    [IR_SUBTRACT] = {FLOATING(VEX_SUB), [TYPE_BYTE] = PACKED(0xf8), PACKED(0xf9), PACKED(0xfa), PACKED(0xfb)},
    [IR_MULTIPLY] = {FLOATING(VEX_MUL), [TYPE_SHORT] = PACKED(0xd5), PACKED_38(0x40)},
    [IR_DIVIDE] = {FLOATING(VEX_DIV)},
    [IR_AND] = BITWISE(0xdb),
    [IR_OR] = BITWISE(0xeb),
    [IR_XOR] = BITWISE(0xef),
    [IR_SHIFT_LEFT] = {[TYPE_SHORT] = PACKED(0x71), PACKED(0x72), PACKED(0x73)},
    [IR_SHIFT_RIGHT] = {[TYPE_INT] = PACKED(0x72)},
    [IR_SHIFT_UNSIGNED] = {[TYPE_INT] = PACKED(0x72), PACKED(0x73)},
    [IR_MINIMUM] = {[TYPE_INT] = PACKED_38(0x39)},
    [IR_MAXIMUM] = {[TYPE_INT] = PACKED_38(0x3d)},
    [IR_ABSOLUTE] = {[TYPE_INT] = PACKED_38(0x1e)},
    [IR_SQUARE_ROOT] = {FLOATING(VEX_SQRT)},
};

/* Shifts of each lane by its own distance, from IR_SHIFT_LEFT on. With WIDE they are of longs. */
static const unsigned lane_shifts[] = {PACKED_38(0x47), PACKED_38(0x46), PACKED_38(0x45)};

/* By the logarithm of a lane's size. */
static const unsigned broadcasts[] = {PACKED_38(0x78), PACKED_38(0x79), PACKED_38(0x58), PACKED_38(0x59)};

static unsigned conversion_opcode(const VectorStep *step)
{
    static const unsigned conversions[TYPE_VOID][TYPE_VOID] = {
        [TYPE_INT] = {[TYPE_FLOAT] = ESCAPE_0F | 0x5b,
                      [TYPE_DOUBLE] = PREFIX_F3 | ESCAPE_0F | 0xe6,
                      [TYPE_LONG] = VEX_WIDEN_WORDS},
        [TYPE_FLOAT] = {[TYPE_DOUBLE] = VEX_CHANGE_PRECISION, [TYPE_INT] = PREFIX_F3 | ESCAPE_0F | 0x5b},
        [TYPE_DOUBLE] =
            {[TYPE_FLOAT] = PREFIX_66 | VEX_CHANGE_PRECISION | VECTOR_256, [TYPE_INT] = PACKED(0xe6) | VECTOR_256},
    };
    return step->operation == IR_ZERO_EXTEND ? PACKED_38(0x35) : conversions[step->other][step->type];
}

bool vector_step_is_supported(const VectorStep *step, uint32_t lanes)
{
    bool whole_elements = type_size_shift(step->other) == type_size_shift(step->type);
    switch (step->operation) {
    case VECTOR_BROADCAST:
    case VECTOR_ACCUMULATOR: return step->type != TYPE_REFERENCE;
    case VECTOR_COUNTER: return step->type == TYPE_INT;
    case IR_LOAD_ELEMENT: return whole_elements || step->type == TYPE_INT;
    case IR_STORE_ELEMENT: return whole_elements || (step->type == TYPE_INT && lanes == 8);
    case IR_CONVERT:
    case IR_ZERO_EXTEND: return conversion_opcode(step) || (step->other == TYPE_LONG && step->type == TYPE_INT);
    case IR_SELECT:
        return (step->other == TYPE_INT || (step->other == TYPE_LONG && whole_elements)) &&
               !(step->condition & IF_UNSIGNED);
    case IR_MULTIPLY_HIGH:
    case IR_MULTIPLY_HIGH_UNSIGNED: return step->type == TYPE_INT;
    case IR_COUNT_ONES: return step->type == TYPE_INT || step->type == TYPE_LONG;
    case IR_ROUND: return true;
    case IR_MULTIPLY: return step->type != TYPE_BYTE;
    case IR_MINIMUM:
    case IR_MAXIMUM: return step->type != TYPE_BYTE && step->type != TYPE_SHORT;
    case IR_MULTIPLY_ADD: return true;
    default: return step->operation <= IR_SQUARE_ROOT && opcodes[step->operation][step->type];
    }
}

typedef struct {
    Emitter *emitter;
    Assembler *assembler;
    const VectorLoop *plan;
    Register vectors[MAX_VECTOR_REGISTERS];
    Register streams[MAX_VECTOR_STREAMS];
    Register spare; /* Like VECTOR_SCRATCH, it holds nothing from one step to the next. */
} VectorWriter;

static unsigned length_for(const VectorWriter *writer, BasicType type)
{
    return writer->plan->lanes << type_size_shift(type) == VECTOR_BYTES ? VECTOR_256 : 0;
}

static void with_immediate(Assembler *assembler, unsigned opcode, Register reg, Register source, Register operand,
                           int value)
{
    asm_vex(assembler, opcode, reg, source, direct(operand));
    asm_immediate(assembler, value, 1);
}

static void fetch_input(const VectorWriter *writer, Register to, uint32_t number)
{
    Move move = move_of(writer->emitter, direct(to), writer->emitter->node->inputs[number]);
    write_moves(writer->emitter, &move, 1);
}

static void write_setup(const VectorWriter *writer, const VectorStep *step)
{
    static const int32_t numbers[] = {-7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7};
    enum { PLACE_OF_ZERO = 7 };
    Register result = writer->vectors[step->result];
    Operation reduction = writer->plan->reduction;
    fetch_input(writer, SCRATCH, (uint32_t)step->detail);
    asm_move(writer->assembler, direct(result), direct(SCRATCH));
    /* The other lanes of a sum start from zero. */
    if (step->operation != VECTOR_ACCUMULATOR || (reduction != IR_ADD && reduction != IR_XOR))
        asm_vex(writer->assembler, broadcasts[type_size_shift(step->type)] | VECTOR_256, result, NO_REGISTER,
                direct(result));
    if (step->operation != VECTOR_COUNTER)
        return;
    const int32_t *offsets = numbers + PLACE_OF_ZERO - (writer->plan->falls ? writer->plan->lanes - 1 : 0);
    asm_vex(writer->assembler, opcodes[IR_ADD][TYPE_INT] | VECTOR_256, result, result,
            asm_literal(writer->assembler, offsets, VECTOR_BYTES));
}

static void write_narrowing_store(const VectorWriter *writer, Register value, Operand address, unsigned shift)
{
    uint8_t picks[VECTOR_BYTES] = {0};
    for (unsigned i = 0; i < 4U << shift; i++)
        picks[i] = picks[i + VECTOR_BYTES / 2] = (uint8_t)((i >> shift) * 4 + (i & shift));
    asm_vex(writer->assembler, VEX_SHUFFLE_BYTES | VECTOR_256, VECTOR_SCRATCH, value,
            asm_literal(writer->assembler, picks, sizeof picks));
    with_immediate(writer->assembler, VEX_PERMUTE_QUADS, VECTOR_SCRATCH, NO_REGISTER, VECTOR_SCRATCH, EVEN_PIECES);
    if (!shift)
        with_immediate(writer->assembler, VEX_SHUFFLE_WORDS, VECTOR_SCRATCH, NO_REGISTER, VECTOR_SCRATCH, EVEN_PIECES);
    asm_vex(writer->assembler, shift ? VEX_STORE_UNALIGNED : VEX_STORE | PREFIX_F2, VECTOR_SCRATCH, NO_REGISTER,
            address);
}

static void write_access(const VectorWriter *writer, const VectorStep *step)
{
    static const unsigned widenings[TYPE_VOID] = {
        [TYPE_BYTE] = PACKED_38(0x21), [TYPE_SHORT] = PACKED_38(0x23), [TYPE_CHAR] = PACKED_38(0x33)};
    unsigned shift = type_size_shift(step->other);
    unsigned length = length_for(writer, step->type);
    bool whole = shift == type_size_shift(step->type);
    Operand address = indexed(writer->streams[step->detail], SCRATCH, shift, 0);
    if (writer->plan->streams[step->detail].is_fixed)
        asm_vex(writer->assembler, broadcasts[shift] | length, writer->vectors[step->result], NO_REGISTER,
                based(writer->streams[step->detail], 0));
    else if (step->operation == IR_LOAD_ELEMENT)
        asm_vex(writer->assembler, (whole ? VEX_LOAD_UNALIGNED : widenings[step->other]) | length,
                writer->vectors[step->result], NO_REGISTER, address);
    else if (whole)
        asm_vex(writer->assembler, VEX_STORE_UNALIGNED | length, writer->vectors[step->operands[0]], NO_REGISTER,
                address);
    else
        write_narrowing_store(writer, writer->vectors[step->operands[0]], address, shift);
}

/* Each condition is "equal" or "greater" of the operands in some order, or the opposite of that. */
static void write_selection(const VectorWriter *writer, const VectorStep *step, Register result,
                            const Register operands[4])
{
    static const unsigned comparisons[2][2] = {{VEX_GREATER_WORDS, VEX_EQUAL_WORDS},
                                               {VEX_GREATER_QUADS, VEX_EQUAL_QUADS}};
    bool inverted = __builtin_popcount(step->condition) == 2;
    Condition condition = inverted ? condition_negated(step->condition, KIND_INT) : step->condition;
    bool swapped = condition == IF_LESS;
    asm_vex(writer->assembler,
            comparisons[step->other == TYPE_LONG][condition == IF_EQUAL] | length_for(writer, step->other),
            VECTOR_SCRATCH, operands[swapped], direct(operands[!swapped]));
    if (type_size_shift(step->type) > type_size_shift(step->other))
        asm_vex(writer->assembler, VEX_WIDEN_WORDS | VECTOR_256, VECTOR_SCRATCH, NO_REGISTER, direct(VECTOR_SCRATCH));
    with_immediate(writer->assembler, VEX_BLEND | length_for(writer, step->type), result, operands[inverted ? 2 : 3],
                   operands[inverted ? 3 : 2], (VECTOR_SCRATCH - XMM0) << 4);
}

static unsigned floating_form(const VectorWriter *writer, BasicType type)
{
    return (type == TYPE_DOUBLE ? PREFIX_66 : 0) | length_for(writer, type);
}

/* The instructions give their second operand if either is NaN or both are zero, so they are made both ways round. The
 * bits of the two results together are then NaN or the lesser zero; less their difference, NaN or the greater. */
static void write_floating_extreme(const VectorWriter *writer, const VectorStep *step, Register result, Register left,
                                   Register right)
{
    Assembler *assembler = writer->assembler;
    unsigned form = floating_form(writer, step->type);
    unsigned opcode = (step->operation == IR_MINIMUM ? VEX_MIN : VEX_MAX) | form;
    asm_vex(assembler, opcode, VECTOR_SCRATCH, left, direct(right));
    asm_vex(assembler, opcode, writer->spare, right, direct(left));
    asm_vex(assembler, VEX_OR | form, result, VECTOR_SCRATCH, direct(writer->spare));
    if (step->operation == IR_MINIMUM)
        return;
    asm_vex(assembler, VEX_XOR | form, VECTOR_SCRATCH, VECTOR_SCRATCH, direct(writer->spare));
    asm_vex(assembler, VEX_SUB | form, result, result, direct(VECTOR_SCRATCH));
}

static void write_shift(const VectorWriter *writer, Operation operation, BasicType type, Register result,
                        Register value, int distance)
{
    static const Register selectors[] = {6, 4, 2};
    with_immediate(writer->assembler, opcodes[operation][type] | length_for(writer, type),
                   selectors[operation - IR_SHIFT_LEFT], result, value, distance);
}

/* From three products of halves. */
static void write_long_product(const VectorWriter *writer, Register result, Register left, Register right)
{
    Assembler *assembler = writer->assembler;
    unsigned add = opcodes[IR_ADD][TYPE_LONG] | VECTOR_256;
    unsigned multiply = VEX_MULTIPLY_LOW_WORDS | VECTOR_256;
    write_shift(writer, IR_SHIFT_UNSIGNED, TYPE_LONG, VECTOR_SCRATCH, left, 32);
    write_shift(writer, IR_SHIFT_UNSIGNED, TYPE_LONG, writer->spare, right, 32);
    asm_vex(assembler, multiply, VECTOR_SCRATCH, VECTOR_SCRATCH, direct(right));
    asm_vex(assembler, multiply, writer->spare, writer->spare, direct(left));
    asm_vex(assembler, add, VECTOR_SCRATCH, VECTOR_SCRATCH, direct(writer->spare));
    write_shift(writer, IR_SHIFT_LEFT, TYPE_LONG, VECTOR_SCRATCH, VECTOR_SCRATCH, 32);
    asm_vex(assembler, multiply, result, left, direct(right));
    asm_vex(assembler, add, result, result, direct(VECTOR_SCRATCH));
}

/* Even and odd lanes are multiplied apart, as longs. */
static void write_high_product(const VectorWriter *writer, Operation operation, Register result, Register left,
                               Register right)
{
    enum { ODD_WORDS = 0xf5, ODD_FROM_SECOND = 0xaa };
    Assembler *assembler = writer->assembler;
    unsigned length = length_for(writer, TYPE_INT);
    unsigned multiply = (operation == IR_MULTIPLY_HIGH ? VEX_MULTIPLY_SIGNED_WORDS : VEX_MULTIPLY_LOW_WORDS) | length;
    with_immediate(assembler, VEX_SHUFFLE_WORDS | length, VECTOR_SCRATCH, NO_REGISTER, left, ODD_WORDS);
    with_immediate(assembler, VEX_SHUFFLE_WORDS | length, writer->spare, NO_REGISTER, right, ODD_WORDS);
    asm_vex(assembler, multiply, VECTOR_SCRATCH, VECTOR_SCRATCH, direct(writer->spare));
    asm_vex(assembler, multiply, result, left, direct(right));
    with_immediate(assembler, VEX_SHUFFLE_WORDS | length, result, NO_REGISTER, result, ODD_WORDS);
    with_immediate(assembler, VEX_BLEND_WORDS | length, result, result, VECTOR_SCRATCH, ODD_FROM_SECOND);
}

/* Each half of a byte is looked up in a table, and the bytes of a lane are then summed. */
static void write_bit_count(const VectorWriter *writer, BasicType type, Register result, Register value)
{
    static const uint8_t counts[] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
                                     0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    static const uint8_t low_halves[] = {[0 ... VECTOR_BYTES - 1] = 0x0f};
    static const uint8_t byte_ones[] = {[0 ... VECTOR_BYTES - 1] = 1};
    static const uint16_t short_ones[] = {[0 ... VECTOR_BYTES / 2 - 1] = 1};
    static const uint8_t zeros[VECTOR_BYTES];
    Assembler *assembler = writer->assembler;
    unsigned length = length_for(writer, type);
    Operand mask = asm_literal(assembler, low_halves, VECTOR_BYTES);
    write_shift(writer, IR_SHIFT_UNSIGNED, type, VECTOR_SCRATCH, value, 4);
    asm_vex(assembler, opcodes[IR_AND][type] | length, VECTOR_SCRATCH, VECTOR_SCRATCH, mask);
    asm_vex(assembler, opcodes[IR_AND][type] | length, result, value, mask);
    asm_vex(assembler, VEX_LOAD_UNALIGNED | length, writer->spare, NO_REGISTER,
            asm_literal(assembler, counts, VECTOR_BYTES));
    asm_vex(assembler, VEX_SHUFFLE_BYTES | length, VECTOR_SCRATCH, writer->spare, direct(VECTOR_SCRATCH));
    asm_vex(assembler, VEX_SHUFFLE_BYTES | length, result, writer->spare, direct(result));
    asm_vex(assembler, opcodes[IR_ADD][TYPE_BYTE] | length, result, result, direct(VECTOR_SCRATCH));
    if (type == TYPE_LONG) {
        asm_vex(assembler, VEX_SUM_BYTES | length, result, result, asm_literal(assembler, zeros, VECTOR_BYTES));
    } else {
        asm_vex(assembler, VEX_SUM_BYTE_PAIRS | length, result, result,
                asm_literal(assembler, byte_ones, VECTOR_BYTES));
        asm_vex(assembler, VEX_SUM_SHORT_PAIRS | length, result, result,
                asm_literal(assembler, short_ones, VECTOR_BYTES));
    }
}

static void write_low_words(const VectorWriter *writer, Register result, Register longs)
{
    with_immediate(writer->assembler, VEX_SHUFFLE_WORDS | VECTOR_256, result, NO_REGISTER, longs, EVEN_PIECES);
    with_immediate(writer->assembler, VEX_PERMUTE_QUADS, result, NO_REGISTER, result, EVEN_PIECES);
}

/* The instructions give the least int for NaN and for all that is too large, where Java has zero and the greatest. */
static void write_truncation(const VectorWriter *writer, const VectorStep *step, Register result, Register value)
{
    enum { ORDERED = 7, AT_LEAST = 13 };
    static const double greatest[] = {[0 ... 3] = INT32_MAX};
    static const float too_large[] = {[0 ... 7] = 0x1p31F};
    Assembler *assembler = writer->assembler;
    unsigned form = floating_form(writer, step->other);
    with_immediate(assembler, VEX_CMP | form, VECTOR_SCRATCH, value, value, ORDERED);
    asm_vex(assembler, VEX_AND | form, VECTOR_SCRATCH, VECTOR_SCRATCH, direct(value));
    if (step->other == TYPE_DOUBLE)
        asm_vex(assembler, VEX_MIN | form, VECTOR_SCRATCH, VECTOR_SCRATCH,
                asm_literal(assembler, greatest, VECTOR_BYTES));
    asm_vex(assembler, conversion_opcode(step) | length_for(writer, TYPE_INT), result, NO_REGISTER,
            direct(VECTOR_SCRATCH));
    if (step->other == TYPE_DOUBLE)
        return;
    asm_vex(assembler, VEX_CMP | form, VECTOR_SCRATCH, VECTOR_SCRATCH, asm_literal(assembler, too_large, VECTOR_BYTES));
    asm_immediate(assembler, AT_LEAST, 1);
    asm_vex(assembler, VEX_XOR | form, result, result, direct(VECTOR_SCRATCH));
}

static void write_fused_product(const VectorWriter *writer, BasicType type, Register result, const Register operands[3])
{
    unsigned length = length_for(writer, type);
    asm_vex(writer->assembler, VEX_MOVAPS | length, VECTOR_SCRATCH, NO_REGISTER, direct(operands[2]));
    asm_vex(writer->assembler, VEX_FUSED_PACKED | (type == TYPE_DOUBLE ? WIDE : 0) | length, VECTOR_SCRATCH,
            operands[0], direct(operands[1]));
    asm_vex(writer->assembler, VEX_MOVAPS | length, result, NO_REGISTER, direct(VECTOR_SCRATCH));
}

/* `right` may be the spare register if the operation can be a reduction's. */
static void write_binary(const VectorWriter *writer, const VectorStep *step, Register result, Register left,
                         Register right)
{
    bool multiplies_ints = step->operation == IR_MULTIPLY && step->type == TYPE_LONG && step->other == TYPE_INT;
    unsigned opcode = multiplies_ints ? VEX_MULTIPLY_SIGNED_WORDS : opcodes[step->operation][step->type];
    if (opcode)
        asm_vex(writer->assembler, opcode | length_for(writer, step->type), result, left, direct(right));
    else if (step->operation == IR_MULTIPLY)
        write_long_product(writer, result, left, right);
    else if (step->type == TYPE_LONG)
        write_selection(writer,
                        &(VectorStep){.type = TYPE_LONG,
                                      .other = TYPE_LONG,
                                      .condition = step->operation == IR_MINIMUM ? IF_LESS : IF_GREATER},
                        result, (Register[]){left, right, left, right});
    else
        write_floating_extreme(writer, step, result, left, right);
}

static void write_step(const VectorWriter *writer, const VectorStep *step)
{
    Assembler *assembler = writer->assembler;
    Operation operation = step->operation;
    unsigned length = length_for(writer, step->type);
    Register result = writer->vectors[step->result];
    bool shifts = operation >= IR_SHIFT_LEFT && operation <= IR_SHIFT_UNSIGNED;
    Register operands[COUNT_OF(step->operands)];
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = writer->vectors[step->operands[i]];
    if (operation == IR_LOAD_ELEMENT || operation == IR_STORE_ELEMENT)
        write_access(writer, step);
    else if (operation == IR_SELECT)
        write_selection(writer, step, result, operands);
    else if (operation == IR_CONVERT && step->other == TYPE_LONG)
        write_low_words(writer, result, operands[0]);
    else if (operation == IR_CONVERT && step->type == TYPE_INT)
        write_truncation(writer, step, result, operands[0]);
    else if (operation == IR_CONVERT || operation == IR_ZERO_EXTEND)
        asm_vex(assembler, conversion_opcode(step) | length, result, NO_REGISTER, direct(operands[0]));
    else if (shifts && step->operand_count == 1)
        write_shift(writer, operation, step->type, result, operands[0], step->detail);
    else if (shifts)
        asm_vex(assembler, lane_shifts[operation - IR_SHIFT_LEFT] | (step->type == TYPE_LONG ? WIDE : 0) | length,
                result, operands[0], direct(operands[1]));
    else if (operation == IR_MULTIPLY_HIGH || operation == IR_MULTIPLY_HIGH_UNSIGNED)
        write_high_product(writer, operation, result, operands[0], operands[1]);
    else if (operation == IR_COUNT_ONES)
        write_bit_count(writer, step->type, result, operands[0]);
    else if (operation == IR_ROUND)
        with_immediate(assembler, VEX_ROUND_DOUBLES | length, result, NO_REGISTER, operands[0], step->detail);
    else if (operation == IR_MULTIPLY_ADD)
        write_fused_product(writer, step->type, result, operands);
    else if (step->operand_count == 1)
        asm_vex(assembler, opcodes[operation][step->type] | length, result, NO_REGISTER, direct(operands[0]));
    else
        write_binary(writer, step, result, operands[0], operands[1]);
}

static void write_loop(const VectorWriter *writer, Register rounds)
{
    Assembler *assembler = writer->assembler;
    const VectorLoop *plan = writer->plan;
    Fragment *again = asm_label(assembler);
    Fragment *done = asm_label(assembler);
    again->aligned = true;
    int32_t advance = plan->falls ? -(int32_t)plan->lanes : (int32_t)plan->lanes;
    /* SCRATCH counts towards zero, and each stream points at the vector that would follow its last. */
    asm_move(assembler, direct(SCRATCH), direct(rounds));
    if (plan->falls)
        asm_instruction(assembler, X86_TEST | WIDE, SCRATCH, direct(SCRATCH));
    else
        asm_instruction(assembler, X86_UNARY | WIDE, UNARY_NEG, direct(SCRATCH));
    asm_branch(assembler, CC_EQUAL, done);
    asm_bind(assembler, again);
    for (const VectorStep *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (!vector_step_is_setup(step))
            write_step(writer, step);
    }
    for (const VectorStep *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        const int32_t advances[] = {advance, advance, advance, advance, advance, advance, advance, advance};
        Register counter = writer->vectors[step->result];
        if (step->operation == VECTOR_COUNTER)
            asm_vex(assembler, opcodes[IR_ADD][TYPE_INT] | VECTOR_256, counter, counter,
                    asm_literal(assembler, advances, sizeof advances));
    }
    asm_alu_immediate(assembler, ALU_ADD, WIDE, direct(SCRATCH), advance);
    asm_branch(assembler, CC_NOT_EQUAL, again);
    asm_bind(assembler, done);
}

static void write_reduction(const VectorWriter *writer, Kind kind, Register result)
{
    enum { OTHER_QUAD = 0x4e, OTHER_WORD = 0xb1 };
    Assembler *assembler = writer->assembler;
    BasicType type = kind == KIND_INT ? TYPE_INT : TYPE_LONG;
    Register total = writer->vectors[writer->plan->accumulator];
    for (unsigned bytes = writer->plan->lanes << type_size_shift(type); bytes > 1U << type_size_shift(type);
         bytes /= 2) {
        if (bytes == VECTOR_BYTES)
            with_immediate(assembler, VEX_EXTRACT_HALF, total, NO_REGISTER, writer->spare, 1);
        else
            with_immediate(assembler, VEX_SHUFFLE_WORDS, writer->spare, NO_REGISTER, total,
                           bytes == VECTOR_BYTES / 2 ? OTHER_QUAD : OTHER_WORD);
        write_binary(writer, &(VectorStep){.operation = writer->plan->reduction, .type = type}, total, total,
                     writer->spare);
    }
    asm_vex(assembler, VEX_MOVD_FROM_VECTOR | width_of(kind), total, NO_REGISTER, direct(result));
}

void emit_vector_loop(Emitter *emitter, Node *node)
{
    const VectorLoop *plan = node->vector;
    VectorWriter writer = {.emitter = emitter, .assembler = &emitter->assembler, .plan = plan};
    Register rounds = use_register(emitter, node->inputs[0]);
    for (uint32_t i = 0; i < plan->register_count; i++)
        writer.vectors[i] = take_temporary(emitter, VECTOR_REGISTERS);
    writer.spare = take_temporary(emitter, VECTOR_REGISTERS);
    for (uint32_t i = 0; i < plan->stream_count; i++)
        writer.streams[i] = take_temporary(emitter, GENERAL_REGISTERS);
    Register result = node->kind == KIND_VOID ? NO_REGISTER : define(emitter, ANY_OPERAND);

    for (uint32_t i = 0; i < plan->stream_count; i++) {
        VectorStream stream = plan->streams[i];
        Register end = writer.streams[i];
        fetch_input(&writer, end, stream.array);
        asm_instruction(writer.assembler, X86_LEA | WIDE, end, in_object(end, array_data_offset(stream.type)));
        fetch_input(&writer, SCRATCH, stream.index);
        if (!stream.is_fixed)
            asm_alu(writer.assembler, plan->falls ? ALU_SUB : ALU_ADD, WIDE, SCRATCH, direct(rounds));
        unsigned shift = type_size_shift(stream.type);
        int64_t to_first_lane = plan->falls && !stream.is_fixed ? -(int64_t)((plan->lanes - 1) << shift) : 0;
        asm_instruction(writer.assembler, X86_LEA | WIDE, end, indexed(end, SCRATCH, shift, to_first_lane));
    }
    for (const VectorStep *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (vector_step_is_setup(step))
            write_setup(&writer, step);
    }
    write_loop(&writer, rounds);
    if (result != NO_REGISTER)
        write_reduction(&writer, node->kind, result);
    /* vzeroupper, or the SSE code of C would run slowly. */
    asm_immediate(writer.assembler, 0x77f8c5, 3);
}

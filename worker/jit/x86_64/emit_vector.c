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
};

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

/* By the logarithm of a lane's size. */
static const unsigned broadcasts[] = {PACKED_38(0x78), PACKED_38(0x79), PACKED_38(0x58), PACKED_38(0x59)};

static unsigned conversion_opcode(const VectorStep *step)
{
    static const unsigned conversions[TYPE_VOID][TYPE_VOID] = {
        [TYPE_INT] = {[TYPE_FLOAT] = ESCAPE_0F | 0x5b,
                      [TYPE_DOUBLE] = PREFIX_F3 | ESCAPE_0F | 0xe6,
                      [TYPE_LONG] = PACKED_38(0x25)},
        [TYPE_FLOAT] = {[TYPE_DOUBLE] = VEX_CHANGE_PRECISION},
        [TYPE_DOUBLE] = {[TYPE_FLOAT] = PREFIX_66 | VEX_CHANGE_PRECISION | VECTOR_256},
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
    case IR_ZERO_EXTEND: return conversion_opcode(step);
    case IR_SELECT: return step->other == TYPE_INT && whole_elements && !(step->condition & IF_UNSIGNED);
    default: return step->operation <= IR_SQUARE_ROOT && opcodes[step->operation][step->type];
    }
}

typedef struct {
    Emitter *emitter;
    Assembler *assembler;
    const VectorLoop *plan;
    Register vectors[MAX_VECTOR_REGISTERS];
    Register streams[MAX_VECTOR_STREAMS];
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
    enum { EVEN_PIECES = 0x08 };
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
static void write_selection(const VectorWriter *writer, const VectorStep *step)
{
    const Register *vectors = writer->vectors;
    unsigned length = length_for(writer, step->type);
    bool inverted = __builtin_popcount(step->condition) == 2;
    Condition condition = inverted ? condition_negated(step->condition, KIND_INT) : step->condition;
    bool swapped = condition == IF_LESS;
    asm_vex(writer->assembler, (condition == IF_EQUAL ? VEX_EQUAL_WORDS : VEX_GREATER_WORDS) | length, VECTOR_SCRATCH,
            vectors[step->operands[swapped]], direct(vectors[step->operands[!swapped]]));
    with_immediate(writer->assembler, VEX_BLEND | length, vectors[step->result],
                   vectors[step->operands[inverted ? 2 : 3]], vectors[step->operands[inverted ? 3 : 2]],
                   (VECTOR_SCRATCH - XMM0) << 4);
}

static void write_step(const VectorWriter *writer, const VectorStep *step)
{
    static const Register shift_selectors[] = {6, 4, 2};
    Assembler *assembler = writer->assembler;
    Operation operation = step->operation;
    unsigned length = length_for(writer, step->type);
    Register result = writer->vectors[step->result];
    Register first = writer->vectors[step->operands[0]];
    if (operation == IR_LOAD_ELEMENT || operation == IR_STORE_ELEMENT)
        write_access(writer, step);
    else if (operation == IR_SELECT)
        write_selection(writer, step);
    else if (operation == IR_CONVERT || operation == IR_ZERO_EXTEND)
        asm_vex(assembler, conversion_opcode(step) | length, result, NO_REGISTER, direct(first));
    else if (operation >= IR_SHIFT_LEFT && operation <= IR_SHIFT_UNSIGNED)
        with_immediate(assembler, opcodes[operation][step->type] | length, shift_selectors[operation - IR_SHIFT_LEFT],
                       result, first, step->detail);
    else if (step->operand_count == 1)
        asm_vex(assembler, opcodes[operation][step->type] | length, result, NO_REGISTER, direct(first));
    else
        asm_vex(assembler, opcodes[operation][step->type] | length, result, first,
                direct(writer->vectors[step->operands[1]]));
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
            with_immediate(assembler, VEX_EXTRACT_HALF, total, NO_REGISTER, VECTOR_SCRATCH, 1);
        else
            with_immediate(assembler, VEX_SHUFFLE_WORDS, VECTOR_SCRATCH, NO_REGISTER, total,
                           bytes == VECTOR_BYTES / 2 ? OTHER_QUAD : OTHER_WORD);
        asm_vex(assembler, opcodes[writer->plan->reduction][type], total, total, direct(VECTOR_SCRATCH));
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

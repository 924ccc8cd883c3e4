/* worker/jit/x86_64/emit_arithmetic.c: integer arithmetic, comparisons and selection. */
#include "worker/jit/backend/emitter.h"

static void copy(Emitter *emitter, Kind kind, Register to, Operand from)
{
    if (from.kind != OPERAND_REGISTER || from.base != to)
        asm_instruction(&emitter->assembler, X86_LOAD | width_of(kind), to, from);
}

static RegisterSet registers_of(Operand operand)
{
    return operand.kind == OPERAND_REGISTER ? REGISTER_BIT(operand.base) : 0;
}

/* Defines the result as a copy of `source`, for an instruction that overwrites its first operand. */
static Register define_as_copy(Emitter *emitter, Operand source, Operand other)
{
    bool same = registers_of(source) && registers_of(source) == registers_of(other);
    Register result = define(emitter, same ? registers_of(source) : registers_of(source) & ~registers_of(other));
    copy(emitter, emitter->node->kind, result, source);
    return result;
}

/* Puts first the operand that the result may overwrite, if either will do. */
static void order_operands(const Emitter *emitter, const Node *node, Node **left, Node **right)
{
    bool swaps = node_has(node, COMMUTES) && !node_is_constant(node->inputs[1]) &&
                 dies_here(emitter, node->inputs[1]) &&
                 (!dies_here(emitter, node->inputs[0]) || node->inputs[1] == lifetime_of(emitter, node)->phi);
    *left = node->inputs[swaps];
    *right = node->inputs[!swaps];
}

static void emit_add(Emitter *emitter, Kind kind, Node *left, Node *right)
{
    Assembler *assembler = &emitter->assembler;
    Register first = use_register(emitter, left);
    if (is_immediate(right)) {
        Register result = define(emitter, ANY_OPERAND);
        if (result == first)
            asm_alu_immediate(assembler, ALU_ADD, width_of(kind), direct(result), (int32_t)right->value);
        else
            asm_instruction(assembler, X86_LEA | width_of(kind), result, based(first, right->value));
        return;
    }
    Operand second = use_operand(emitter, right);
    Register result = define(emitter, ANY_OPERAND);
    if (result != first && second.kind == OPERAND_REGISTER) {
        asm_instruction(assembler, X86_LEA | width_of(kind), result, indexed(first, second.base, 0, 0));
    } else {
        copy(emitter, kind, result, direct(first));
        asm_alu(assembler, ALU_ADD, width_of(kind), result, second);
    }
}

static void emit_alu(Emitter *emitter, Alu operation, Kind kind, Node *left, Node *right)
{
    Operand first = use_operand(emitter, left);
    if (is_immediate(right)) {
        Register result = define_as_copy(emitter, first, first);
        asm_alu_immediate(&emitter->assembler, operation, width_of(kind), direct(result), (int32_t)right->value);
    } else {
        Operand second = use_operand(emitter, right);
        asm_alu(&emitter->assembler, operation, width_of(kind), define_as_copy(emitter, first, second), second);
    }
}

static void emit_multiply(Emitter *emitter, Kind kind, Node *left, Node *right)
{
    Assembler *assembler = &emitter->assembler;
    if (node_equals(right, 3) || node_equals(right, 5) || node_equals(right, 9)) {
        Register value = use_register(emitter, left);
        unsigned shift = (unsigned)__builtin_ctzll((uint64_t)right->value - 1);
        asm_instruction(assembler, X86_LEA | width_of(kind), define(emitter, ANY_OPERAND),
                        indexed(value, value, shift, 0));
        return;
    }
    Operand first = use_operand(emitter, left);
    if (is_immediate(right)) {
        asm_instruction(assembler, X86_IMUL_IMMEDIATE | width_of(kind), define(emitter, ANY_OPERAND), first);
        asm_immediate(assembler, right->value, 4);
    } else {
        Operand second = use_operand(emitter, right);
        asm_instruction(assembler, X86_IMUL | width_of(kind), define_as_copy(emitter, first, second), second);
    }
}

/* The instructions that work in RDX and RAX. */
static void emit_double_width(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    Operation operation = node->operation;
    unsigned width = width_of(node->kind);
    take_fixed(emitter, RDX);
    Operand left = use_operand(emitter, node->inputs[0]);
    Operand right = use_operand(emitter, node->inputs[1]);
    Register result = define(emitter, ANY_OPERAND);
    copy(emitter, node->kind, RAX, left);
    if (operation == IR_MULTIPLY_HIGH || operation == IR_MULTIPLY_HIGH_UNSIGNED) {
        asm_instruction(assembler, X86_UNARY | width, operation == IR_MULTIPLY_HIGH ? UNARY_IMUL : UNARY_MUL, right);
    } else if (operation == IR_DIVIDE_UNSIGNED || operation == IR_REMAINDER_UNSIGNED) {
        asm_alu(assembler, ALU_XOR, 0, RDX, direct(RDX));
        asm_instruction(assembler, X86_UNARY | width, UNARY_DIV, right);
    } else {
        /* The smallest number divided by -1 would fault. */
        Fragment *by_minus_one = node->flags & NODE_NO_OVERFLOW ? NULL : asm_label(assembler);
        if (by_minus_one) {
            asm_alu_immediate(assembler, ALU_CMP, width, right, -1);
            asm_branch(assembler, CC_EQUAL, by_minus_one);
        }
        asm_plain(assembler, X86_SIGN_EXTEND_RAX | width, NO_REGISTER);
        asm_instruction(assembler, X86_UNARY | width, UNARY_IDIV, right);
        if (by_minus_one) {
            Fragment *done = asm_label(assembler);
            Chain *hot = begin_slow_path(emitter, by_minus_one, done);
            asm_instruction(assembler, X86_UNARY | width, UNARY_NEG, direct(RAX));
            asm_alu(assembler, ALU_XOR, 0, RDX, direct(RDX));
            end_slow_path(emitter, hot, done);
        }
    }
    copy(emitter, node->kind, result, direct(operation == IR_DIVIDE || operation == IR_DIVIDE_UNSIGNED ? RAX : RDX));
}

static void emit_shift(Emitter *emitter, const Node *node)
{
    static const Shift by_constant[] = {SHIFT_SHL, SHIFT_SAR, SHIFT_SHR};
    static const unsigned by_register[] = {VEX_SHLX, VEX_SARX, VEX_SHRX};
    Assembler *assembler = &emitter->assembler;
    unsigned width = width_of(node->kind);
    Node *distance = node->inputs[1];
    Operand value = use_operand(emitter, node->inputs[0]);
    if (node->operation == IR_ROTATE_RIGHT) {
        asm_vex(assembler, VEX_RORX | width, define(emitter, ANY_OPERAND), NO_REGISTER, value);
        asm_immediate(assembler, distance->value, 1);
    } else if (node_is_constant(distance)) {
        Register result = define_as_copy(emitter, value, value);
        asm_shift(assembler, by_constant[node->operation - IR_SHIFT_LEFT], width, result, (unsigned)distance->value);
    } else {
        Register count = use_register(emitter, distance);
        asm_vex(assembler, by_register[node->operation - IR_SHIFT_LEFT] | width, define(emitter, ANY_OPERAND), count,
                value);
    }
}

static void emit_unary(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    unsigned width = width_of(node->inputs[0]->kind);
    Operand value = use_operand(emitter, node->inputs[0]);
    switch (node->operation) {
    case IR_COUNT_ONES: asm_instruction(assembler, X86_POPCNT | width, define(emitter, ANY_OPERAND), value); break;
    case IR_LEADING_ZEROS: asm_instruction(assembler, X86_LZCNT | width, define(emitter, ANY_OPERAND), value); break;
    case IR_TRAILING_ZEROS: asm_instruction(assembler, X86_TZCNT | width, define(emitter, ANY_OPERAND), value); break;
    case IR_REVERSE_BYTES: asm_plain(assembler, X86_BSWAP | width, define_as_copy(emitter, value, value)); break;
    case IR_NEGATE:
        asm_instruction(assembler, X86_UNARY | width, UNARY_NEG, direct(define_as_copy(emitter, value, value)));
        break;
    default: {
        Register result = define_as_copy(emitter, value, value);
        copy(emitter, node->kind, SCRATCH, direct(result));
        asm_instruction(assembler, X86_UNARY | width, UNARY_NEG, direct(SCRATCH));
        asm_instruction(assembler, (X86_CMOV + CC_NO_SIGN) | width, result, direct(SCRATCH));
    }
    }
}

void emit_arithmetic(Emitter *emitter, Node *node)
{
    if (node->input_count == 1) {
        emit_unary(emitter, node);
        return;
    }
    Node *left;
    Node *right;
    order_operands(emitter, node, &left, &right);
    switch (node->operation) {
    case IR_ADD: emit_add(emitter, node->kind, left, right); break;
    case IR_SUBTRACT: emit_alu(emitter, ALU_SUB, node->kind, left, right); break;
    case IR_AND: emit_alu(emitter, ALU_AND, node->kind, left, right); break;
    case IR_OR: emit_alu(emitter, ALU_OR, node->kind, left, right); break;
    case IR_XOR: emit_alu(emitter, ALU_XOR, node->kind, left, right); break;
    case IR_MULTIPLY: emit_multiply(emitter, node->kind, left, right); break;
    case IR_SHIFT_LEFT ... IR_ROTATE_RIGHT: emit_shift(emitter, node); break;
    case IR_COMPRESS_BITS:
    case IR_EXPAND_BITS: {
        Register value = use_register(emitter, left);
        Operand mask = use_operand(emitter, right);
        unsigned opcode = node->operation == IR_COMPRESS_BITS ? VEX_PEXT : VEX_PDEP;
        asm_vex(&emitter->assembler, opcode | width_of(node->kind), define(emitter, ANY_OPERAND), value, mask);
        break;
    }
    case IR_MINIMUM:
    case IR_MAXIMUM: {
        Operand first = use_operand(emitter, left);
        Operand second = use_operand(emitter, right);
        Register result = define_as_copy(emitter, first, second);
        asm_alu(&emitter->assembler, ALU_CMP, width_of(node->kind), result, second);
        unsigned replaces = X86_CMOV + (node->operation == IR_MINIMUM ? CC_GREATER : CC_LESS);
        asm_instruction(&emitter->assembler, replaces | width_of(node->kind), result, second);
        break;
    }
    default: emit_double_width(emitter, node); break;
    }
}

/* ---- Tests ---- */

/* A test whose operands are in place, so that nothing need be written between it and what reads the flags. */
typedef struct {
    Condition condition;
    Kind kind;
    Operand left;
    Operand right;
    const Node *immediate;
} ReadyTest;

static ReadyTest prepare_test(Emitter *emitter, Test test)
{
    Kind kind = test.left->kind;
    /* ucomis says "above" only of ordered values, and "below" of unordered ones too. */
    unsigned sides = test.condition & IF_NOT_EQUAL;
    if (kind_is_floating(kind) && sides == (test.condition & IF_UNORDERED ? IF_GREATER : IF_LESS))
        test = (Test){condition_mirrored(test.condition), test.right, test.left};
    ReadyTest ready = {.condition = test.condition, .kind = kind};
    if (is_immediate(test.right) && !node_is_constant(test.left)) {
        ready.left = use_operand(emitter, test.left);
        ready.immediate = test.right;
    } else {
        ready.left = direct(use_register(emitter, test.left));
        ready.right = use_operand(emitter, test.right);
    }
    return ready;
}

static ConditionCode write_floating_test(Assembler *assembler, const ReadyTest *test)
{
    unsigned condition = test->condition;
    if (condition == IF_EQUAL || condition == (IF_NOT_EQUAL | IF_UNORDERED)) {
        asm_move(assembler, direct(VECTOR_SCRATCH), test->right);
        asm_vex(assembler, VEX_CMP | (test->kind == KIND_FLOAT ? PREFIX_F3 : PREFIX_F2), VECTOR_SCRATCH,
                test->left.base, direct(VECTOR_SCRATCH));
        asm_immediate(assembler, 0, 1);
        asm_vex(assembler, VEX_MOVD_FROM_VECTOR, VECTOR_SCRATCH, NO_REGISTER, direct(SCRATCH));
        asm_instruction(assembler, X86_TEST, SCRATCH, direct(SCRATCH));
        return condition == IF_EQUAL ? CC_NOT_EQUAL : CC_EQUAL;
    }
    asm_vex(assembler, VEX_UCOMI | (test->kind == KIND_FLOAT ? 0 : PREFIX_66), test->left.base, NO_REGISTER,
            test->right);
    switch (condition) {
    case IF_GREATER: return CC_ABOVE;
    case IF_AT_LEAST: return CC_NOT_BELOW;
    case IF_LESS | IF_UNORDERED: return CC_BELOW;
    case IF_AT_MOST | IF_UNORDERED: return CC_NOT_ABOVE;
    case IF_EQUAL | IF_UNORDERED: return CC_EQUAL;
    case IF_NOT_EQUAL: return CC_NOT_EQUAL;
    case IF_UNORDERED: return CC_PARITY;
    default: return CC_NO_PARITY;
    }
}

static ConditionCode write_test(Assembler *assembler, const ReadyTest *test)
{
    static const ConditionCode codes[2][IF_ORDERED] = {
        {0, CC_LESS, CC_EQUAL, CC_NOT_GREATER, CC_GREATER, CC_NOT_EQUAL, CC_NOT_LESS},
        {0, CC_BELOW, CC_EQUAL, CC_NOT_ABOVE, CC_ABOVE, CC_NOT_EQUAL, CC_NOT_BELOW},
    };
    /* A guard that always fails can have a condition with no outcome. */
    unsigned all = kind_is_floating(test->kind) ? IF_ORDERED | IF_UNORDERED : IF_ORDERED;
    if (!(test->condition & all) || (test->condition & all) == all) {
        asm_alu(assembler, ALU_CMP, 0, SCRATCH, direct(SCRATCH));
        return test->condition & all ? CC_EQUAL : CC_NOT_EQUAL;
    }
    if (kind_is_floating(test->kind))
        return write_floating_test(assembler, test);
    unsigned width = width_of(test->kind);
    if (!test->immediate)
        asm_alu(assembler, ALU_CMP, width, test->left.base, test->right);
    else if (!test->immediate->value && test->left.kind == OPERAND_REGISTER)
        asm_instruction(assembler, X86_TEST | width, test->left.base, test->left);
    else
        asm_alu_immediate(assembler, ALU_CMP, width, test->left, (int32_t)test->immediate->value);
    return codes[!!(test->condition & IF_UNSIGNED)][test->condition & IF_ORDERED];
}

ConditionCode emit_test(Emitter *emitter, Test test)
{
    ReadyTest ready = prepare_test(emitter, test);
    return write_test(&emitter->assembler, &ready);
}

void emit_select(Emitter *emitter, Node *node)
{
    Assembler *assembler = &emitter->assembler;
    Node *if_true = node->inputs[2];
    Node *if_false = node->inputs[3];
    ReadyTest test = prepare_test(emitter, test_of(node));
    bool is_flag = node->kind == KIND_INT && node_is_constant(if_true) && node_is_constant(if_false) &&
                   (if_true->value | if_false->value) == 1 && if_true != if_false;
    if (is_flag) {
        Register result = define(emitter, ANY_OPERAND);
        asm_instruction(assembler, X86_SET + (write_test(assembler, &test) ^ (unsigned)if_false->value), 0,
                        direct(SCRATCH));
        asm_instruction(assembler, X86_MOVZX_BYTE, result, direct(SCRATCH));
        return;
    }
    bool keeps_true =
        dies_here(emitter, if_true) && (!dies_here(emitter, if_false) || if_true == lifetime_of(emitter, node)->phi);
    Operand kept = use_operand(emitter, keeps_true ? if_true : if_false);
    Operand other = use_operand(emitter, keeps_true ? if_false : if_true);
    Register result = define(emitter, registers_of(kept) & ~registers_of(other));
    ConditionCode replaces = write_test(assembler, &test) ^ keeps_true;
    if (!kind_is_floating(node->kind)) {
        copy(emitter, node->kind, result, kept);
        asm_instruction(assembler, (X86_CMOV + replaces) | width_of(node->kind), result, other);
        return;
    }
    Fragment *done = asm_label(assembler);
    asm_move(assembler, direct(result), kept);
    asm_branch(assembler, replaces ^ 1, done);
    asm_move(assembler, direct(result), other);
    asm_bind(assembler, done);
}

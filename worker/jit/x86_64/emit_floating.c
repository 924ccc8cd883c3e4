/* worker/jit/x86_64/emit_floating.c: floating-point arithmetic, and conversions between kinds. */
#include "worker/jit/backend/emitter.h"

static unsigned scalar(Kind kind)
{
    return kind == KIND_FLOAT ? PREFIX_F3 : PREFIX_F2;
}

static void compare_unordered(Assembler *assembler, Kind kind, Register left, Operand right)
{
    asm_vex(assembler, VEX_UCOMI | (kind == KIND_FLOAT ? 0 : PREFIX_66), left, NO_REGISTER, right);
}

static void emit_sign_change(Emitter *emitter, const Node *node)
{
    uint64_t sign = node->kind == KIND_FLOAT ? (uint64_t)1 << 31 : (uint64_t)1 << 63;
    uint64_t mask[2] = {node->operation == IR_NEGATE ? sign : sign - 1};
    Register value = use_register(emitter, node->inputs[0]);
    asm_vex(&emitter->assembler, node->operation == IR_NEGATE ? VEX_XOR : VEX_AND, define(emitter, ANY_OPERAND), value,
            asm_literal(&emitter->assembler, mask, sizeof mask));
}

/* The instructions differ from Java only for NaN, and for zeros of both signs. */
static void emit_extreme(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    bool minimum = node->operation == IR_MINIMUM;
    Register left = use_register(emitter, node->inputs[0]);
    Operand right = direct(use_register(emitter, node->inputs[1]));
    Register result = define(emitter, ANY_OPERAND);
    Fragment *equal = asm_label(assembler);
    Fragment *unordered = asm_label(assembler);
    Fragment *done = asm_label(assembler);
    compare_unordered(assembler, node->kind, left, right);
    asm_branch(assembler, CC_EQUAL, equal);
    asm_vex(assembler, (minimum ? VEX_MIN : VEX_MAX) | scalar(node->kind), result, left, right);
    Chain *hot = begin_slow_path(emitter, equal, done);
    asm_branch(assembler, CC_PARITY, unordered);
    asm_vex(assembler, minimum ? VEX_OR : VEX_AND, result, left, right);
    asm_jump(assembler, done);
    asm_bind(assembler, unordered);
    asm_vex(assembler, VEX_ADD | scalar(node->kind), result, left, right);
    end_slow_path(emitter, hot, done);
}

static void emit_multiply_add(Emitter *emitter, const Node *node)
{
    Register left = use_register(emitter, node->inputs[0]);
    Register right = use_register(emitter, node->inputs[1]);
    Register addend = use_register(emitter, node->inputs[2]);
    Register result = define(emitter, REGISTER_BIT(addend));
    asm_move(&emitter->assembler, direct(result), direct(addend));
    asm_vex(&emitter->assembler, VEX_FMADD231 | width_of(node->kind), result, left, direct(right));
}

void emit_floating(Emitter *emitter, Node *node)
{
    static const unsigned opcodes[] = {
        [IR_ADD] = VEX_ADD, [IR_SUBTRACT] = VEX_SUB, [IR_MULTIPLY] = VEX_MUL, [IR_DIVIDE] = VEX_DIV};
    enum { NO_INEXACT_EXCEPTION = 8 };
    Assembler *assembler = &emitter->assembler;
    switch (node->operation) {
    case IR_NEGATE:
    case IR_ABSOLUTE: emit_sign_change(emitter, node); return;
    case IR_MINIMUM:
    case IR_MAXIMUM: emit_extreme(emitter, node); return;
    case IR_MULTIPLY_ADD: emit_multiply_add(emitter, node); return;
    default: break;
    }
    Register left = use_register(emitter, node->inputs[0]);
    if (node->operation == IR_SQUARE_ROOT) {
        asm_vex(assembler, VEX_SQRT | scalar(node->kind), define(emitter, ANY_OPERAND), left, direct(left));
    } else if (node->operation == IR_ROUND) {
        asm_vex(assembler, VEX_ROUNDSD, define(emitter, ANY_OPERAND), left, direct(left));
        asm_immediate(assembler, node->value | NO_INEXACT_EXCEPTION, 1);
    } else {
        Operand right = use_operand(emitter, node->inputs[1]);
        asm_vex(assembler, opcodes[node->operation] | scalar(node->kind), define(emitter, ANY_OPERAND), left, right);
    }
}

/* The instruction gives the smallest number for whatever does not fit; Java saturates, and makes NaN zero. */
static void emit_truncation(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    Kind from = node->inputs[0]->kind;
    unsigned width = width_of(node->kind);
    Register value = use_register(emitter, node->inputs[0]);
    Register result = define(emitter, 0);
    Fragment *smallest = asm_label(assembler);
    Fragment *number = asm_label(assembler);
    Fragment *done = asm_label(assembler);
    asm_vex(assembler, VEX_TRUNCATE | scalar(from) | width, result, NO_REGISTER, direct(value));
    asm_alu_immediate(assembler, ALU_CMP, width, direct(result), 1);
    asm_branch(assembler, CC_OVERFLOW, smallest);
    Chain *hot = begin_slow_path(emitter, smallest, done);
    asm_vex(assembler, VEX_XOR, VECTOR_SCRATCH, VECTOR_SCRATCH, direct(VECTOR_SCRATCH));
    compare_unordered(assembler, from, value, direct(VECTOR_SCRATCH));
    asm_branch(assembler, CC_NO_PARITY, number);
    asm_load_immediate(assembler, result, 0);
    asm_bind(assembler, number);
    asm_branch(assembler, CC_BELOW, done);
    asm_instruction(assembler, X86_UNARY | width, UNARY_NOT, direct(result));
    end_slow_path(emitter, hot, done);
}

static void emit_numeric_conversion(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    Kind from = node->inputs[0]->kind;
    if (kind_is_floating(from) && !kind_is_floating(node->kind)) {
        emit_truncation(emitter, node);
    } else if (kind_is_floating(from)) {
        Register value = use_register(emitter, node->inputs[0]);
        asm_vex(assembler, VEX_CHANGE_PRECISION | scalar(from), define(emitter, ANY_OPERAND), value, direct(value));
    } else {
        Operand value = use_operand(emitter, node->inputs[0]);
        Register result = define(emitter, ANY_OPERAND);
        if (!kind_is_floating(node->kind)) {
            asm_instruction(assembler, node->kind == KIND_LONG ? X86_MOVSXD : X86_LOAD, result, value);
            return;
        }
        /* The conversion merges into its destination, and would wait for what was there. */
        asm_vex(assembler, VEX_XOR, result, result, direct(result));
        asm_vex(assembler, VEX_FROM_INTEGER | scalar(node->kind) | width_of(from), result, result, value);
    }
}

static void emit_three_way(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    Kind kind = node->inputs[0]->kind;
    /* Unordered values set the flags as "below" does, so for a result of 1 the sides change places. */
    bool mirrored = kind_is_floating(kind) && node->value > 0;
    Register left = use_register(emitter, node->inputs[mirrored]);
    Operand right = use_operand(emitter, node->inputs[!mirrored]);
    Register result = define(emitter, ANY_OPERAND);
    bool is_signed = !kind_is_floating(kind) && !(node->condition & IF_UNSIGNED);
    if (kind_is_floating(kind))
        compare_unordered(assembler, kind, left, right);
    else
        asm_alu(assembler, ALU_CMP, width_of(kind), left, right);
    asm_instruction(assembler, X86_SET + (is_signed ? CC_GREATER : CC_ABOVE), 0, direct(mirrored ? SCRATCH : result));
    asm_instruction(assembler, X86_SET + (is_signed ? CC_LESS : CC_BELOW), 0, direct(mirrored ? result : SCRATCH));
    asm_alu(assembler, ALU_SUB, 0, result, direct(SCRATCH));
    asm_instruction(assembler, X86_MOVSX_BYTE, result, direct(result));
}

void emit_conversion(Emitter *emitter, Node *node)
{
    Assembler *assembler = &emitter->assembler;
    if (node->operation == IR_CONVERT || node->operation == IR_COMPARE) {
        (node->operation == IR_CONVERT ? emit_numeric_conversion : emit_three_way)(emitter, node);
        return;
    }
    Register value = use_register(emitter, node->inputs[0]);
    Register result = define(emitter, ANY_OPERAND);
    if (node->operation == IR_NARROW) {
        unsigned opcode = node->type == TYPE_BYTE   ? X86_MOVSX_BYTE
                          : node->type == TYPE_CHAR ? X86_MOVZX_SHORT
                                                    : X86_MOVSX_SHORT;
        asm_instruction(assembler, opcode, result, direct(value));
    } else if (value >= XMM0) {
        asm_vex(assembler, VEX_MOVD_FROM_VECTOR | width_of(node->kind), value, NO_REGISTER, direct(result));
    } else {
        asm_move(assembler, direct(result), direct(value));
    }
}

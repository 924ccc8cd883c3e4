/* worker/jit/x86_64/moves.c: constants into registers, and parallel moves. */
#include "worker/jit/backend/emitter.h"

Operand constant_operand(Emitter *emitter, const Node *constant)
{
    if (constant->kind == KIND_REF)
        return in_metadata(NO_REGISTER, constant_global(emitter->graph, constant));
    uint64_t bits = constant->kind == KIND_FLOAT ? (uint32_t)constant->value : (uint64_t)constant->value;
    return asm_literal(&emitter->assembler, &bits, sizeof bits);
}

void load_constant(Emitter *emitter, Register reg, const Node *constant)
{
    Assembler *assembler = &emitter->assembler;
    if (!constant->value && reg >= XMM0)
        asm_vex(assembler, VEX_XOR, reg, reg, direct(reg));
    else if (!constant->value)
        asm_alu(assembler, ALU_XOR, 0, reg, direct(reg));
    else if (reg >= XMM0)
        asm_move(assembler, direct(reg), constant_operand(emitter, constant));
    else if (constant->kind == KIND_REF)
        asm_instruction(assembler, X86_LOAD, reg, constant_operand(emitter, constant));
    else
        asm_load_immediate(assembler, reg,
                           kind_is_wide(constant->kind) ? (uint64_t)constant->value : (uint32_t)constant->value);
}

Move move_of(Emitter *emitter, Operand to, const Node *value)
{
    return node_is_constant(value) ? (Move){.to = to, .constant = value}
                                   : (Move){.to = to, .from = location_of(emitter, value)};
}

static bool is_same_place(Operand first, Operand second)
{
    return first.kind == second.kind && first.base == second.base && first.displacement == second.displacement;
}

static void write_move(Assembler *assembler, Operand to, Operand from)
{
    if (to.kind == OPERAND_MEMORY && from.kind == OPERAND_MEMORY) {
        asm_move(assembler, direct(VECTOR_SCRATCH), from);
        from = direct(VECTOR_SCRATCH);
    }
    asm_move(assembler, to, from);
}

static bool is_read_by_others(const Move *moves, size_t count, size_t index)
{
    for (size_t i = 0; i < count; i++) {
        if (i != index && !moves[i].constant && is_same_place(moves[i].from, moves[index].to))
            return true;
    }
    return false;
}

/* Makes each move whose destination no other still reads, and sets it behind `*count`. */
static bool write_free_moves(Assembler *assembler, Move *moves, size_t *count)
{
    bool progress = false;
    for (size_t i = *count; i--;) {
        Move move = moves[i];
        bool needless = !move.constant && is_same_place(move.to, move.from);
        if (!needless && !move.constant && is_read_by_others(moves, *count, i))
            continue;
        if (!needless && !move.constant)
            write_move(assembler, move.to, move.from);
        moves[i] = moves[--*count];
        moves[*count] = move;
        progress = true;
    }
    return progress;
}

void write_moves(Emitter *emitter, Move *moves, size_t count)
{
    Assembler *assembler = &emitter->assembler;
    for (size_t left = count; left;) {
        if (write_free_moves(assembler, moves, &left))
            continue;
        /* Only cycles remain. Opening one lets all of it through before the scratch register is needed again. */
        Operand opened = moves[0].from;
        asm_move(assembler, direct(SCRATCH), opened);
        for (size_t i = 0; i < left; i++) {
            if (is_same_place(moves[i].from, opened))
                moves[i].from = direct(SCRATCH);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!moves[i].constant)
            continue;
        Register reg = moves[i].to.kind == OPERAND_REGISTER ? moves[i].to.base : SCRATCH;
        load_constant(emitter, reg, moves[i].constant);
        asm_move(assembler, moves[i].to, direct(reg));
    }
}

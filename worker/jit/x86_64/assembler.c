#include "worker/jit/x86_64/assembler.h"

#include <string.h>

enum { SHORT_JUMP = 2, LONG_JUMP = 5, LONG_BRANCH = 6, LOOP_ALIGNMENT = 16, MAX_INSTRUCTION = 32 };

/* A field to fill in: 4 bytes relative to their own end, or 8 absolute ones. */
typedef struct Relocation {
    Fragment *home;
    Fragment *target; /* Or else `address`. */
    uintptr_t address;
    uint32_t place; /* From the start of `home`. */
    bool absolute;
    uint8_t trailing; /* Bytes between a relative field and the end of its instruction, from which it counts. */
} Relocation;

static uint8_t *reserve(Assembler *assembler, size_t size)
{
    if (assembler->size + size > assembler->capacity) {
        assembler->capacity = (uint32_t)MAX(2 * (assembler->size + size), 2048);
        uint8_t *bytes = pool_allocate(assembler->pool, assembler->capacity);
        assembler->bytes = assembler->size ? memcpy(bytes, assembler->bytes, assembler->size) : bytes;
    }
    return assembler->bytes + assembler->size;
}

static void commit(Assembler *assembler, const uint8_t *end)
{
    assembler->size = (uint32_t)(end - assembler->bytes);
    assembler->open->size = assembler->size - assembler->open->start;
}

void asm_immediate(Assembler *assembler, int64_t value, unsigned size)
{
    Relocation *last = assembler->relocation_count ? &assembler->relocations[assembler->relocation_count - 1] : NULL;
    if (last && last->home == assembler->open && last->place + sizeof(int32_t) == assembler->open->size)
        last->trailing = (uint8_t)size;
    uint8_t *at = memcpy(reserve(assembler, sizeof value), &value, sizeof value);
    commit(assembler, at + size);
}

static void relocate(Assembler *assembler, Relocation relocation)
{
    uint32_t count = assembler->relocation_count++;
    if ((count & (count - 1)) == 0) {
        Relocation *grown = POOL_NEW(assembler->pool, Relocation, 2 * count + 1);
        assembler->relocations = count ? memcpy(grown, assembler->relocations, count * sizeof *grown) : grown;
    }
    assembler->relocations[count] = relocation;
}

static void relative_field(Assembler *assembler, Fragment *target, uintptr_t address)
{
    relocate(assembler, (Relocation){assembler->open, target, address, assembler->open->size, false, 0});
    asm_immediate(assembler, 0, 4);
}

/* The R, X and B bits of a REX prefix. */
static unsigned extension_bits(int reg, Operand operand)
{
    unsigned index = operand.kind == OPERAND_MEMORY && operand.index != NO_REGISTER ? (unsigned)operand.index : 0;
    return ((unsigned)reg >> 3 & 1) << 2 | (index >> 3 & 1) << 1 | ((unsigned)operand.base >> 3 & 1);
}

static void finish_with_operand(Assembler *assembler, uint8_t *at, int reg, Operand operand)
{
    unsigned field = ((unsigned)reg & 7) << 3;
    unsigned base = (unsigned)operand.base & 7;
    if (operand.kind != OPERAND_MEMORY) {
        *at++ = (uint8_t)(field | (operand.kind == OPERAND_REGISTER ? 0xc0 | base : RBP));
        commit(assembler, at);
        if (operand.kind == OPERAND_FRAGMENT)
            relative_field(assembler, operand.fragment, 0);
        return;
    }
    unsigned size = operand.displacement != (int8_t)operand.displacement ? 4 : operand.displacement || base == RBP;
    field |= size == 4 ? 0x80 : size << 6;
    if (operand.index == NO_REGISTER && base != RSP) {
        *at++ = (uint8_t)(field | base);
    } else {
        *at++ = (uint8_t)(field | RSP);
        *at++ = (uint8_t)(operand.shift << 6 | (operand.index == NO_REGISTER ? RSP : operand.index & 7) << 3 | base);
    }
    memcpy(at, &operand.displacement, sizeof operand.displacement);
    commit(assembler, at + size);
}

static uint8_t *legacy_opcode(Assembler *assembler, unsigned opcode, unsigned rex)
{
    static const uint8_t prefixes[] = {0, 0x66, 0xf3, 0xf2};
    uint8_t *at = reserve(assembler, MAX_INSTRUCTION);
    if (opcode >> 10 & 3)
        *at++ = prefixes[opcode >> 10 & 3];
    if (rex || opcode & WIDE)
        *at++ = (uint8_t)(0x40 | rex | (opcode & WIDE ? 8 : 0));
    if (opcode & ESCAPE_0F)
        *at++ = 0x0f;
    *at++ = (uint8_t)opcode;
    return at;
}

void asm_instruction(Assembler *assembler, unsigned opcode, int reg, Operand operand)
{
    /* Without a REX prefix, byte registers 4 to 7 are the second bytes of 0 to 3. */
    unsigned rex = extension_bits(reg, operand) | (opcode & BYTE_REGISTERS ? 0x40 : 0);
    finish_with_operand(assembler, legacy_opcode(assembler, opcode, rex), reg, operand);
}

void asm_plain(Assembler *assembler, unsigned opcode, Register in_opcode)
{
    unsigned number = in_opcode == NO_REGISTER ? 0 : (unsigned)in_opcode;
    commit(assembler, legacy_opcode(assembler, opcode + (number & 7), number >> 3));
}

void asm_vex(Assembler *assembler, unsigned opcode, Register reg, Register source, Operand operand)
{
    uint8_t *at = reserve(assembler, MAX_INSTRUCTION);
    unsigned extensions = extension_bits(reg, operand);
    unsigned map = opcode >> 8 & 3;
    unsigned tail =
        (source == NO_REGISTER ? 15 : ~(unsigned)source & 15) << 3 | (opcode & VECTOR_256 ? 4 : 0) | (opcode >> 10 & 3);
    if (map == 1 && !(extensions & 3) && !(opcode & WIDE)) {
        *at++ = 0xc5;
        *at++ = (uint8_t)((extensions ? 0 : 0x80) | tail);
    } else {
        *at++ = 0xc4;
        *at++ = (uint8_t)(~extensions << 5 | map);
        *at++ = (uint8_t)((opcode & WIDE ? 0x80 : 0) | tail);
    }
    *at++ = (uint8_t)opcode;
    finish_with_operand(assembler, at, reg, operand);
}

void asm_alu(Assembler *assembler, Alu operation, unsigned width, Register reg, Operand operand)
{
    asm_instruction(assembler, (operation << 3 | 3) | width, reg, operand);
}

void asm_alu_immediate(Assembler *assembler, Alu operation, unsigned width, Operand operand, int32_t value)
{
    bool small = value == (int8_t)value;
    asm_instruction(assembler, (small ? 0x83 : 0x81) | width, operation, operand);
    asm_immediate(assembler, value, small ? 1 : 4);
}

void asm_shift(Assembler *assembler, Shift operation, unsigned width, Register reg, unsigned distance)
{
    asm_instruction(assembler, 0xc1 | width, operation, direct(reg));
    asm_immediate(assembler, distance, 1);
}

void asm_load_immediate(Assembler *assembler, Register reg, uint64_t value)
{
    if (value > UINT32_MAX && (int64_t)value == (int32_t)value) {
        asm_instruction(assembler, X86_STORE_IMMEDIATE | WIDE, 0, direct(reg));
        asm_immediate(assembler, (int64_t)value, 4);
    } else {
        asm_plain(assembler, 0xb8 | (value > UINT32_MAX ? WIDE : 0), reg);
        asm_immediate(assembler, (int64_t)value, value > UINT32_MAX ? 8 : 4);
    }
}

static bool is_vector(Operand operand)
{
    return operand.kind == OPERAND_REGISTER && operand.base >= XMM0;
}

void asm_move(Assembler *assembler, Operand to, Operand from)
{
    bool between_registers = to.kind == OPERAND_REGISTER && from.kind == OPERAND_REGISTER;
    if (between_registers && to.base == from.base)
        return;
    if (is_vector(to) && is_vector(from))
        asm_vex(assembler, VEX_MOVAPS, to.base, NO_REGISTER, from);
    else if (is_vector(to))
        asm_vex(assembler, between_registers ? VEX_MOVD_TO_VECTOR | WIDE : VEX_LOAD | PREFIX_F2, to.base, NO_REGISTER,
                from);
    else if (is_vector(from))
        asm_vex(assembler, between_registers ? VEX_MOVD_FROM_VECTOR | WIDE : VEX_STORE | PREFIX_F2, from.base,
                NO_REGISTER, to);
    else if (to.kind == OPERAND_REGISTER)
        asm_instruction(assembler, X86_LOAD | WIDE, to.base, from);
    else
        asm_instruction(assembler, X86_STORE | WIDE, from.base, to);
}

void asm_call_address(Assembler *assembler, uintptr_t address)
{
    asm_plain(assembler, 0xe8, NO_REGISTER);
    relative_field(assembler, NULL, address);
}

void asm_jump_address(Assembler *assembler, uintptr_t address)
{
    asm_plain(assembler, 0xe9, NO_REGISTER);
    relative_field(assembler, NULL, address);
    asm_stop(assembler);
}

/* ---- Fragments ---- */

Fragment *asm_label(Assembler *assembler)
{
    return POOL_NEW(assembler->pool, Fragment, 1);
}

void chain_append(Chain *chain, const Chain *other)
{
    if (!other->first)
        return;
    *(chain->first ? &chain->last->following : &chain->first) = other->first;
    chain->last = other->last;
}

void asm_bind_in(Assembler *assembler, Chain *chain, Fragment *label)
{
    if (assembler->open)
        assembler->open->next = label;
    label->start = assembler->size;
    chain_append(chain, &(Chain){label, label});
    assembler->chain = chain;
    assembler->open = label;
}

void asm_bind(Assembler *assembler, Fragment *label)
{
    asm_bind_in(assembler, assembler->chain, label);
}

void asm_fork(Assembler *assembler, ConditionCode code, Fragment *taken, Fragment *next)
{
    assembler->open->code = code;
    assembler->open->taken = taken;
    assembler->open->next = next;
    assembler->open = NULL;
}

void asm_jump(Assembler *assembler, Fragment *target)
{
    asm_fork(assembler, 0, NULL, target);
}

void asm_stop(Assembler *assembler)
{
    asm_jump(assembler, NULL);
}

void asm_branch(Assembler *assembler, ConditionCode code, Fragment *taken)
{
    Fragment *next = asm_label(assembler);
    asm_fork(assembler, code, taken, next);
    asm_bind(assembler, next);
}

/* Data has a buffer of its own, so that it can be added in the middle of a fragment. */
static Fragment *data_new(Assembler *assembler, size_t size)
{
    Fragment *fragment = pool_allocate(assembler->pool, sizeof *fragment + size);
    fragment->size = (uint32_t)size;
    chain_append(&assembler->data, &(Chain){fragment, fragment});
    return fragment;
}

Operand asm_literal(Assembler *assembler, const void *bytes, size_t size)
{
    enum { MAX_COMPARED = 64 };
    Fragment *fragment = assembler->data.first;
    for (int left = MAX_COMPARED; fragment; fragment = --left ? fragment->following : NULL) {
        if (fragment->aligned && fragment->size == size && !memcmp(fragment + 1, bytes, size))
            break;
    }
    if (!fragment) {
        fragment = data_new(assembler, size);
        fragment->aligned = true;
        memcpy(fragment + 1, bytes, size);
    }
    return (Operand){.kind = OPERAND_FRAGMENT, .fragment = fragment};
}

Operand asm_table(Assembler *assembler, Fragment *const *entries, size_t count)
{
    Fragment *table = data_new(assembler, count * sizeof(uintptr_t));
    for (size_t i = 0; i < count; i++)
        relocate(assembler, (Relocation){table, entries[i], 0, (uint32_t)(i * sizeof(uintptr_t)), true, 0});
    return (Operand){.kind = OPERAND_FRAGMENT, .fragment = table};
}

/* ---- Linking ---- */

static bool only_passes_on(const Fragment *fragment)
{
    return !fragment->size && !fragment->taken && fragment->next;
}

/* Every loop has an instruction or a branch in it, so this ends. */
static Fragment *destination(Fragment *fragment)
{
    while (fragment && only_passes_on(fragment))
        fragment = fragment->next;
    return fragment;
}

uint32_t fragment_offset(Fragment *fragment)
{
    return destination(fragment)->offset;
}

static void choose_jumps(Chain *code)
{
    bool align = false;
    for (Fragment **link = &code->first->following; *link;) {
        align |= (*link)->aligned;
        if (only_passes_on(*link)) {
            *link = (*link)->following;
        } else {
            (*link)->aligned = align;
            align = false;
            link = &(*link)->following;
        }
    }
    for (Fragment *fragment = code->first; fragment; fragment = fragment->following) {
        Fragment *taken = destination(fragment->taken);
        Fragment *next = destination(fragment->next);
        bool inverts = taken && taken == fragment->following;
        fragment->code ^= inverts;
        fragment->taken = inverts ? next : taken;
        fragment->next = inverts ? taken : next;
        fragment->branch_size = taken ? SHORT_JUMP : 0;
        fragment->jump_size = fragment->next && fragment->next != fragment->following ? SHORT_JUMP : 0;
    }
}

static size_t assign_offsets(Chain *code)
{
    size_t offset = 0;
    for (Fragment *fragment = code->first; fragment; fragment = fragment->following) {
        fragment->offset = (uint32_t)(fragment->aligned ? align_up(offset, LOOP_ALIGNMENT) : offset);
        offset = (size_t)fragment->offset + fragment->size + fragment->branch_size + fragment->jump_size;
    }
    return offset;
}

static bool is_near(const Fragment *target, uint32_t from)
{
    int32_t distance = (int32_t)(target->offset - from);
    return distance == (int8_t)distance;
}

/* Jumps only grow, so repeating this ends. */
static bool lengthen_jumps(Chain *code)
{
    bool changed = false;
    for (Fragment *fragment = code->first; fragment; fragment = fragment->following) {
        uint32_t end = fragment->offset + fragment->size + fragment->branch_size;
        if (fragment->branch_size == SHORT_JUMP && !is_near(fragment->taken, end)) {
            fragment->branch_size = LONG_BRANCH;
            changed = true;
        }
        if (fragment->jump_size == SHORT_JUMP && !is_near(fragment->next, end + SHORT_JUMP)) {
            fragment->jump_size = LONG_JUMP;
            changed = true;
        }
    }
    return changed;
}

size_t assembler_link(Assembler *assembler, Chain *code)
{
    choose_jumps(code);
    size_t size = assign_offsets(code);
    while (lengthen_jumps(code))
        size = assign_offsets(code);
    for (Fragment *data = assembler->data.first; data; data = data->following) {
        data->offset = (uint32_t)align_up(size, MIN(data->size & -data->size, 32));
        size = data->offset + data->size;
    }
    return size;
}

static uint8_t *write_padding(uint8_t *at, size_t size)
{
    /* The forms that the Intel and AMD optimization manuals recommend. */
    static const char *const nops[] = {"",
                                       "\x90",
                                       "\x66\x90",
                                       "\x0f\x1f\x00",
                                       "\x0f\x1f\x40\x00",
                                       "\x0f\x1f\x44\x00\x00",
                                       "\x66\x0f\x1f\x44\x00\x00",
                                       "\x0f\x1f\x80\x00\x00\x00\x00",
                                       "\x0f\x1f\x84\x00\x00\x00\x00\x00"};
    for (size_t piece; (piece = MIN(size, COUNT_OF(nops) - 1)) != 0; size -= piece)
        at = (uint8_t *)memcpy(at, nops[piece], piece) + piece;
    return at;
}

static uint8_t *write_jump(uint8_t *at, unsigned size, unsigned code, const uint8_t *target)
{
    bool conditional = code <= CC_GREATER;
    int32_t distance = (int32_t)(target - (at + size));
    if (size == SHORT_JUMP) {
        at[0] = (uint8_t)(conditional ? 0x70 | code : 0xeb);
        at[1] = (uint8_t)distance;
    } else {
        at[0] = conditional ? 0x0f : 0xe9;
        at[1] = (uint8_t)(0x80 | code);
        memcpy(at + size - sizeof distance, &distance, sizeof distance);
    }
    return at + size;
}

void assembler_write(const Assembler *assembler, const Chain *code, uint8_t *output, uintptr_t address)
{
    uint8_t *at = output;
    for (const Fragment *fragment = code->first; fragment; fragment = fragment->following) {
        at = write_padding(at, (size_t)(output + fragment->offset - at));
        at = (uint8_t *)memcpy(at, assembler->bytes + fragment->start, fragment->size) + fragment->size;
        if (fragment->branch_size)
            at = write_jump(at, fragment->branch_size, fragment->code, output + fragment->taken->offset);
        if (fragment->jump_size)
            at = write_jump(at, fragment->jump_size, CC_GREATER + 1, output + fragment->next->offset);
    }
    for (const Fragment *data = assembler->data.first; data; data = data->following)
        memcpy(output + data->offset, data + 1, data->size);
    for (uint32_t i = 0; i < assembler->relocation_count; i++) {
        const Relocation *relocation = &assembler->relocations[i];
        uint32_t place = relocation->home->offset + relocation->place;
        uintptr_t value = relocation->target ? address + fragment_offset(relocation->target) : relocation->address;
        if (!relocation->absolute)
            value -= address + place + sizeof(int32_t) + relocation->trailing;
        memcpy(output + place, &value, relocation->absolute ? sizeof value : sizeof(int32_t));
    }
}

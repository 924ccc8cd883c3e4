/* worker/jit/backend/registers.c: which value is in which register while a block is written. */
#include "worker/jit/backend/emitter.h"
#include "worker/jit/bitset.h"

/* Further than any use inside the current loop. */
enum { BEYOND_LOOP = 1 << 24, NEVER_USED = 1 << 26 };

bool is_immediate(const Node *value)
{
    if (!node_is_constant(value) || kind_is_floating(value->kind))
        return false;
    return value->kind == KIND_REF ? value->value == 0 : value->value == (int32_t)value->value;
}

static uint32_t current_position(const Emitter *emitter)
{
    return lifetime_of(emitter, emitter->node)->position;
}

static bool is_needed_after(const Emitter *emitter, const Node *value, uint32_t position)
{
    uint32_t shared = lifetime_of(emitter, value)->shared;
    return place_of(emitter, value)->last_use > position ||
           (shared && bitset_has(emitter->liveness.blocks[emitter->block->id].live_out, shared - 1));
}

bool dies_here(const Emitter *emitter, const Node *value)
{
    return node_is_constant(value) || !is_needed_after(emitter, value, current_position(emitter));
}

/* A slot serves values whose whole lifetimes do not meet, since stores to it may yet be added on any edge. */
Operand slot_of(Emitter *emitter, const Node *value)
{
    Place *place = place_of(emitter, value);
    if (!place->slot) {
        const Lifetime *lifetime = lifetime_of(emitter, value);
        uint32_t index = 0;
        while (index < emitter->slot_count && emitter->slot_ends[index] >= lifetime->start)
            index++;
        if (index == emitter->slot_count)
            POOL_APPEND(&emitter->graph->pool, emitter->slot_ends, emitter->slot_count);
        emitter->slot_ends[index] = lifetime->end;
        place->slot = index + 1;
    }
    return based(RSP, (place->slot - 1) * sizeof(uint64_t));
}

Operand location_of(Emitter *emitter, const Node *value)
{
    const Place *place = place_of(emitter, value);
    CHECK(place->held);
    return place->reg != NO_REGISTER ? direct(place->reg) : slot_of(emitter, value);
}

static void occupy(Emitter *emitter, Node *value, Register reg)
{
    place_of(emitter, value)->reg = reg;
    if (reg == NO_REGISTER)
        return;
    emitter->occupants[reg] = value;
    emitter->occupied |= REGISTER_BIT(reg);
}

static void vacate(Emitter *emitter, Register reg)
{
    place_of(emitter, emitter->occupants[reg])->reg = NO_REGISTER;
    emitter->occupants[reg] = NULL;
    emitter->occupied &= ~REGISTER_BIT(reg);
}

void hold(Emitter *emitter, Node *value, Register reg, bool in_slot)
{
    Place *place = place_of(emitter, value);
    emitter->held[emitter->held_count++] = value;
    place->held = emitter->held_count;
    place->in_slot = in_slot;
    occupy(emitter, value, reg);
}

void release(Emitter *emitter, Node *value)
{
    Place *place = place_of(emitter, value);
    if (place->reg != NO_REGISTER)
        vacate(emitter, place->reg);
    Node *last = emitter->held[place->held - 1] = emitter->held[--emitter->held_count];
    place_of(emitter, last)->held = place->held;
    place->held = 0;
}

void release_dead(Emitter *emitter, uint32_t position)
{
    for (uint32_t i = emitter->held_count; i--;) {
        if (!is_needed_after(emitter, emitter->held[i], position))
            release(emitter, emitter->held[i]);
    }
}

static void store_in_slot(Emitter *emitter, Register reg)
{
    const Node *value = emitter->occupants[reg];
    if (!place_of(emitter, value)->in_slot)
        asm_move(&emitter->assembler, slot_of(emitter, value), direct(reg));
    place_of(emitter, value)->in_slot = true;
}

static uint32_t first_use_after(const Lifetime *lifetime, uint32_t position)
{
    uint32_t low = 0;
    for (uint32_t high = lifetime->use_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (lifetime->uses[middle] > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low < lifetime->use_count ? lifetime->uses[low] : NEVER_USED;
}

static uint32_t distance_to_use(const Emitter *emitter, const Node *value)
{
    const Lifetime *lifetime = lifetime_of(emitter, value);
    uint32_t position = current_position(emitter);
    uint32_t next = first_use_after(lifetime, position - 1);
    const Loop *loop = emitter->block->loop;
    if (!loop || next <= emitter->liveness.blocks[loop->last->id].end)
        return next - position;
    uint32_t start = emitter->liveness.blocks[loop->header->id].start;
    uint32_t again = first_use_after(lifetime, start);
    if (lifetime->position < start && again < position)
        return emitter->liveness.blocks[loop->last->id].end - position + again - start;
    return next - position + BEYOND_LOOP;
}

/* Frees the register whose value is wanted last. One that needs no store counts as further off. */
static Register evict(Emitter *emitter, RegisterSet among)
{
    Register victim = NO_REGISTER;
    uint32_t furthest = 0;
    FOR_EACH_REGISTER(reg, among & ~emitter->pinned) {
        const Node *value = emitter->occupants[reg];
        uint32_t distance = distance_to_use(emitter, value) * (place_of(emitter, value)->in_slot ? 3 : 2);
        if (distance >= furthest) {
            furthest = distance;
            victim = reg;
        }
    }
    CHECK(victim != NO_REGISTER);
    store_in_slot(emitter, victim);
    vacate(emitter, victim);
    return victim;
}

static Register hint_for(const Emitter *emitter, const Node *value)
{
    if (!value || node_is_constant(value))
        return NO_REGISTER;
    Register own = place_of(emitter, value)->hint;
    const Node *phi = lifetime_of(emitter, value)->phi;
    for (int steps = 0; own == NO_REGISTER && phi && steps < 3; steps++, phi = lifetime_of(emitter, phi)->phi)
        own = place_of(emitter, phi)->hint;
    return own;
}

Register choose_register(const Emitter *emitter, const Node *value, RegisterSet free)
{
    Register hint = hint_for(emitter, value);
    if (hint != NO_REGISTER && free & REGISTER_BIT(hint))
        return hint;
    /* Those that leaf calls keep come first, and the one that division takes comes last. */
    RegisterSet preferred = free & LEAF_SAVED_REGISTERS ? free & LEAF_SAVED_REGISTERS : free & ~REGISTER_BIT(RDX);
    return (Register)__builtin_ctz(preferred ? preferred : free);
}

static Register take(Emitter *emitter, const Node *value, RegisterSet among)
{
    RegisterSet free = among & ~emitter->occupied & ~emitter->pinned;
    Register reg = free ? choose_register(emitter, value, free) : evict(emitter, among);
    emitter->pinned |= REGISTER_BIT(reg);
    return reg;
}

Register take_temporary(Emitter *emitter, RegisterSet among)
{
    return take(emitter, NULL, among);
}

void take_fixed(Emitter *emitter, Register reg)
{
    Node *value = emitter->occupants[reg];
    emitter->pinned |= REGISTER_BIT(reg);
    if (!value)
        return;
    RegisterSet free = registers_for(value->kind) & ~emitter->occupied & ~emitter->pinned;
    if (!free)
        store_in_slot(emitter, reg);
    vacate(emitter, reg);
    if (free) {
        occupy(emitter, value, choose_register(emitter, value, free));
        asm_move(&emitter->assembler, direct(place_of(emitter, value)->reg), direct(reg));
    }
}

Register use_register(Emitter *emitter, Node *value)
{
    if (node_is_constant(value)) {
        Register reg = take_temporary(emitter, registers_for(value->kind));
        load_constant(emitter, reg, value);
        return reg;
    }
    const Place *place = place_of(emitter, value);
    if (place->reg == NO_REGISTER) {
        Operand slot = location_of(emitter, value);
        occupy(emitter, value, take(emitter, value, registers_for(value->kind)));
        asm_move(&emitter->assembler, direct(place->reg), slot);
    }
    emitter->pinned |= REGISTER_BIT(place->reg);
    return place->reg;
}

Operand use_operand(Emitter *emitter, Node *value)
{
    if (node_is_constant(value)) {
        bool in_memory = kind_is_floating(value->kind) || (value->kind == KIND_REF && value->value);
        return in_memory ? constant_operand(emitter, value) : direct(use_register(emitter, value));
    }
    if (place_of(emitter, value)->reg == NO_REGISTER)
        return location_of(emitter, value);
    return direct(use_register(emitter, value));
}

Register define(Emitter *emitter, RegisterSet reusable)
{
    Node *node = emitter->node;
    RegisterSet among = registers_for(node->kind);
    RegisterSet dying = 0;
    FOR_EACH_REGISTER(reg, among & reusable & emitter->pinned) {
        if (!emitter->occupants[reg] || dies_here(emitter, emitter->occupants[reg]))
            dying |= REGISTER_BIT(reg);
    }
    Register hint = hint_for(emitter, node);
    bool hint_is_free = hint != NO_REGISTER && among & ~emitter->occupied & ~emitter->pinned & REGISTER_BIT(hint);
    emitter->result = dying && !hint_is_free ? choose_register(emitter, node, dying) : take(emitter, node, among);
    const Node *phi = lifetime_of(emitter, node)->phi;
    if (phi && place_of(emitter, phi)->hint == NO_REGISTER)
        place_of(emitter, phi)->hint = emitter->result;
    return emitter->result;
}

void save_registers(Emitter *emitter, RegisterSet clobbered)
{
    FOR_EACH_REGISTER(reg, emitter->occupied & clobbered) {
        if (!dies_here(emitter, emitter->occupants[reg]))
            store_in_slot(emitter, reg);
    }
}

void forget_registers(Emitter *emitter, RegisterSet clobbered)
{
    release_dead(emitter, current_position(emitter));
    FOR_EACH_REGISTER(reg, emitter->occupied & clobbered)
        vacate(emitter, reg);
    emitter->pinned = 0;
}

void begin_node(Emitter *emitter, Node *node)
{
    emitter->node = node;
    emitter->result = NO_REGISTER;
}

void finish_node(Emitter *emitter)
{
    Node *node = emitter->node;
    uint32_t position = current_position(emitter) + 1;
    emitter->pinned = 0;
    if (node->state)
        release_dead(emitter, position);
    for (uint32_t i = 0; i < node->input_count; i++) {
        Node *input = node->inputs[i];
        if (node_needs_place(input) && place_of(emitter, input)->held && !is_needed_after(emitter, input, position))
            release(emitter, input);
    }
    if (emitter->result != NO_REGISTER && is_needed_after(emitter, node, position))
        hold(emitter, node, emitter->result, false);
}

/* worker/jit/backend/borders.c: registers at the borders of blocks, and the moves that make edges agree. */
#include <stdlib.h>

#include "worker/jit/backend/emitter.h"
#include "worker/jit/bitset.h"

/* A loop's long-lived values leave registers for its temporary ones, up to a point; those that it does not use leave
 * some more. */
enum { MOST_TEMPORARIES = 5, IDLE_MARGIN = 2 };

/* An edge with less than this share of a merge's frequency may be given extra moves freely. */
#define MINOR_SHARE 0.25F

static void release_all(Emitter *emitter)
{
    while (emitter->held_count)
        release(emitter, emitter->held[emitter->held_count - 1]);
}

static void restore(Emitter *emitter, Holdings holdings)
{
    release_all(emitter);
    for (const Holding *holding = holdings.values; holding < holdings.values + holdings.count; holding++)
        hold(emitter, holding->value, holding->reg, holding->in_slot);
}

static Holdings current_holdings(Emitter *emitter)
{
    Holdings holdings = {POOL_NEW(&emitter->graph->pool, Holding, emitter->held_count + 1), emitter->held_count};
    for (uint32_t i = 0; i < holdings.count; i++) {
        const Place *place = place_of(emitter, emitter->held[i]);
        holdings.values[i] = (Holding){emitter->held[i], place->reg, place->in_slot};
    }
    return holdings;
}

static bool is_live_into(const Emitter *emitter, const Block *block, const Node *value)
{
    return bitset_has(emitter->liveness.blocks[block->id].live_in, lifetime_of(emitter, value)->shared - 1);
}

static void drop_what_ends_before(Emitter *emitter, const Block *block)
{
    for (uint32_t i = emitter->held_count; i--;) {
        if (!is_live_into(emitter, block, emitter->held[i]))
            release(emitter, emitter->held[i]);
    }
}

static void hold_anew(Emitter *emitter, Node *value, Register reg, bool in_slot)
{
    if (place_of(emitter, value)->held)
        release(emitter, value);
    hold(emitter, value, reg, in_slot || reg == NO_REGISTER);
}

/* Has each phi prefer the register in which its input arrives from `predecessor`, whose exit is current. */
static void hint_phis(Emitter *emitter, const Block *block, const Block *predecessor)
{
    uint32_t index = block_predecessor_index(block, predecessor);
    for (const Node *phi = block->first; phi->operation == IR_PHI; phi = phi->next) {
        const Node *input = phi->inputs[index];
        if (!node_is_constant(input) && place_of(emitter, input)->reg != NO_REGISTER)
            place_of(emitter, phi)->hint = place_of(emitter, input)->reg;
    }
}

static bool hint_is_free(const Emitter *emitter, const Node *value)
{
    Register hint = place_of(emitter, value)->hint;
    return hint != NO_REGISTER && !(emitter->occupied & REGISTER_BIT(hint));
}

/* ---- Merges ---- */

static const Block *weigh_predecessors(Emitter *emitter, const Block *block, float *total)
{
    const Block *heaviest = block->predecessors[0];
    for (int counting = 0; counting < 2; counting++) {
        for (uint32_t i = 0; i < (counting ? block->predecessor_count : 1); i++) {
            const Block *predecessor = block->predecessors[i];
            Holdings exit = emitter->blocks[predecessor->id].exit;
            float weight = predecessor->frequency;
            for (const Holding *holding = exit.values; holding < exit.values + exit.count; holding++) {
                Place *place = place_of(emitter, holding->value);
                place->lacking_slot = counting ? place->lacking_slot + (holding->in_slot ? 0 : weight) : 0;
                place->lacking_register =
                    counting ? place->lacking_register + (holding->reg == NO_REGISTER ? weight : 0) : 0;
            }
            *total += counting ? weight : 0;
            heaviest = weight > heaviest->frequency ? predecessor : heaviest;
        }
    }
    return heaviest;
}

static void enter_merge(Emitter *emitter, const Block *block)
{
    float total = 0;
    const Block *heaviest = weigh_predecessors(emitter, block, &total);
    restore(emitter, emitter->blocks[heaviest->id].exit);
    hint_phis(emitter, block, heaviest);
    drop_what_ends_before(emitter, block);
    for (uint32_t i = emitter->held_count; i--;) {
        Node *value = emitter->held[i];
        const Place *place = place_of(emitter, value);
        bool in_slot = place->in_slot && place->lacking_slot <= total * MINOR_SHARE;
        bool worth_loading = !in_slot || place->lacking_register <= total * MINOR_SHARE;
        hold_anew(emitter, value, worth_loading ? place->reg : NO_REGISTER, in_slot);
    }
    for (int any = 0; any < 2; any++) {
        for (Node *phi = block->first; phi->operation == IR_PHI; phi = phi->next) {
            RegisterSet free = registers_for(phi->kind) & ~emitter->occupied;
            if (!place_of(emitter, phi)->held && (any || hint_is_free(emitter, phi)))
                hold_anew(emitter, phi, free ? choose_register(emitter, phi, free) : NO_REGISTER, false);
        }
    }
}

/* ---- Loops ---- */

typedef struct {
    Node *value;
    float weight;
    bool in_slot;
    bool wins;
} Candidate;

static float weight_in_loop(const Emitter *emitter, const Node *value, const Loop *loop)
{
    const Lifetime *lifetime = lifetime_of(emitter, value);
    uint32_t start = emitter->liveness.blocks[loop->header->id].start;
    uint32_t end = emitter->liveness.blocks[loop->last->id].end;
    float weight = 0;
    for (uint32_t i = 0; i < lifetime->use_count && lifetime->uses[i] <= end; i++)
        weight += lifetime->uses[i] >= start ? emitter->liveness.frequency_at[lifetime->uses[i] / 2] : 0;
    return weight;
}

static float calls_in_loop(const Loop *loop)
{
    float frequency = 0;
    FOR_EACH_BLOCK_IN(block, loop) {
        for (const Node *node = block->first; node; node = node->next)
            frequency += node_has(node, IS_CALL) ? block->frequency : 0;
    }
    return frequency;
}

/* The most values of one bank that the loop's warm blocks make and hold at once, apart from its phis' next values. */
static int temporaries_in_loop(const Emitter *emitter, const Loop *loop, bool floating)
{
    uint32_t ends[MOST_TEMPORARIES] = {0};
    int most = 0;
    FOR_EACH_BLOCK_IN(block, loop) {
        for (const Node *node = block->first; node && !emitter->liveness.blocks[block->id].is_cold; node = node->next) {
            const Lifetime *lifetime = lifetime_of(emitter, node);
            bool carried = (lifetime->phi && lifetime->phi->block == loop->header) ||
                           (node->operation == IR_PHI && block == loop->header);
            if (node->kind == KIND_VOID || kind_is_floating(node->kind) != floating || carried)
                continue;
            int place = 0;
            while (place < MOST_TEMPORARIES - 1 && ends[place] > lifetime->position + 1)
                place++;
            ends[place] = lifetime->end;
            most = MAX(most, place + 1);
        }
    }
    return MAX(most, 1);
}

static int by_falling_weight(const void *first, const void *second)
{
    const Candidate *one = first;
    const Candidate *other = second;
    if (one->weight != other->weight)
        return one->weight < other->weight ? 1 : -1;
    return one->value->id < other->value->id ? -1 : 1;
}

/* Returns whether some value that the loop uses had to go without a register. */
static bool choose_winners(Candidate *candidates, uint32_t count, const Emitter *emitter, bool calls_often)
{
    int left[2] = {__builtin_popcount(GENERAL_REGISTERS), __builtin_popcount(VECTOR_REGISTERS)};
    for (int bank = 0; bank < 2; bank++)
        left[bank] -= temporaries_in_loop(emitter, emitter->block->loop, bank);
    qsort(candidates, count, sizeof *candidates, by_falling_weight);
    bool crowded = false;
    for (Candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        const Node *value = candidate->value;
        int *room = &left[kind_is_floating(value->kind)];
        bool used = candidate->weight > 0;
        if (calls_often)
            candidate->wins = value->block == emitter->block && *room >= 0;
        else if (used)
            candidate->wins = *room > 0;
        else
            candidate->wins = *room > IDLE_MARGIN && place_of(emitter, value)->reg != NO_REGISTER;
        *room -= candidate->wins;
        crowded |= used && *room < IDLE_MARGIN;
    }
    return crowded;
}

static void enter_loop(Emitter *emitter, const Block *header)
{
    const Loop *loop = header->loop;
    restore(emitter, emitter->blocks[header->predecessors[0]->id].exit);
    hint_phis(emitter, header, header->predecessors[0]);
    drop_what_ends_before(emitter, header);
    Candidate *candidates = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < emitter->held_count; i++) {
        Node *value = emitter->held[i];
        Place *place = place_of(emitter, value);
        *POOL_APPEND(&emitter->graph->pool, candidates, count) =
            (Candidate){value, weight_in_loop(emitter, value, loop), place->in_slot, false};
        place->hint = place->reg;
    }
    /* A phi in a slot is stored as well as loaded on each round. */
    for (Node *phi = header->first; phi->operation == IR_PHI; phi = phi->next) {
        float weight = weight_in_loop(emitter, phi, loop) + header->frequency;
        *POOL_APPEND(&emitter->graph->pool, candidates, count) = (Candidate){phi, weight, false, false};
    }
    if (!count)
        return;
    float calls = calls_in_loop(loop);
    bool crowded = choose_winners(candidates, count, emitter, calls > header->frequency * 0.4F);
    /* Better one store before the loop than one on each round in which a register is needed. */
    bool stores_early = crowded || loop->has_inner || calls > header->predecessors[0]->frequency;

    release_all(emitter);
    for (int any = 0; any < 2; any++) {
        for (const Candidate *candidate = candidates; candidate < candidates + count; candidate++) {
            Node *value = candidate->value;
            if (place_of(emitter, value)->held || !(any || (candidate->wins && hint_is_free(emitter, value))))
                continue;
            RegisterSet free = registers_for(value->kind) & ~emitter->occupied;
            Register reg = candidate->wins ? choose_register(emitter, value, free) : NO_REGISTER;
            hold_anew(emitter, value, reg, value->block != header && (candidate->in_slot || stores_early));
            place_of(emitter, value)->hint = reg;
        }
    }
}

/* ---- Blocks ---- */

typedef struct {
    Emitter *emitter;
    uint32_t position;
} LastUses;

static void note_last_use(Node **use, void *context)
{
    const LastUses *walk = context;
    if (node_needs_place(*use)) {
        Place *place = place_of(walk->emitter, *use);
        place->last_use = MAX(place->last_use, walk->position);
    }
}

/* Also has arguments that are made for a call prefer the registers in which it takes them. */
static void find_last_uses(Emitter *emitter, const Block *block)
{
    uint32_t mark = graph_new_mark(emitter->graph);
    for (Node *node = block->last; node && node->operation != IR_PHI; node = node->previous) {
        LastUses walk = {emitter, lifetime_of(emitter, node)->position};
        ArgumentPlaces places = {0};
        for (uint32_t i = 0; i < node->input_count; i++) {
            Node *input = node->inputs[i];
            note_last_use(&input, &walk);
            if (!node_has(node, IS_CALL) || (node->operation == IR_CALL && i == 0))
                continue;
            uint32_t place = argument_place(&places, kind_is_floating(input->kind));
            if (place < FIRST_OVERFLOW_PLACE && input->block == block && input->operation != IR_PHI &&
                !lifetime_of(emitter, input)->phi)
                place_of(emitter, input)->hint = argument_register(place);
        }
        walk.position += node->operation == IR_CALL;
        node_visit_state_uses(node, mark, note_last_use, &walk);
    }
}

static void receive_parameters(Emitter *emitter, const Block *entry)
{
    for (Node *node = entry->first; node->operation == IR_PARAMETER; node = node->next) {
        uint32_t place = (uint32_t)node->value / sizeof(uint64_t);
        if (place < FIRST_OVERFLOW_PLACE)
            hold(emitter, node, argument_register(place), false);
    }
}

void enter_block(Emitter *emitter, Block *block)
{
    emitter->block = block;
    emitter->marked_object = emitter->new_object = NULL;
    if (block->predecessor_count != 1 || block->predecessors[0]->next != block)
        emitter->scratch_array = NULL;
    if (!block->predecessor_count) {
        receive_parameters(emitter, block);
    } else if (block->predecessor_count == 1) {
        restore(emitter, emitter->blocks[block->predecessors[0]->id].exit);
        drop_what_ends_before(emitter, block);
    } else {
        (block_is_loop_header(block) ? enter_loop : enter_merge)(emitter, block);
        emitter->blocks[block->id].entry = current_holdings(emitter);
    }
    find_last_uses(emitter, block);
    release_dead(emitter, emitter->liveness.blocks[block->id].start);
}

void leave_block(Emitter *emitter)
{
    emitter->blocks[emitter->block->id].exit = current_holdings(emitter);
}

void write_edge_moves(Emitter *emitter, const Block *from)
{
    const Block *to = from->successors[0];
    Holdings wanted = emitter->blocks[to->id].entry;
    uint32_t index = block_predecessor_index(to, from);
    restore(emitter, emitter->blocks[from->id].exit);
    Move *moves = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < wanted.count; i++) {
        const Holding *holding = &wanted.values[i];
        const Node *value = holding->value;
        const Node *source = value->block == to ? value->inputs[index] : value;
        if (holding->reg != NO_REGISTER && (source != value || place_of(emitter, value)->reg != holding->reg))
            *POOL_APPEND(&emitter->graph->pool, moves, count) = move_of(emitter, direct(holding->reg), source);
        if (holding->in_slot && (source != value || !place_of(emitter, value)->in_slot))
            *POOL_APPEND(&emitter->graph->pool, moves, count) = move_of(emitter, slot_of(emitter, value), source);
    }
    write_moves(emitter, moves, count);
}

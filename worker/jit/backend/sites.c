/* worker/jit/backend/sites.c: writing the records that debug_info.h describes. */
#include <stdlib.h>
#include <string.h>

#include "worker/jit/backend/emitter.h"
#include "worker/jit/debug_info.h"

/* The stream starts with an objects record that is empty, so no scope has offset zero. */
enum { EMPTY_RECORD_SIZE = 2, MAX_NUMBER_SIZE = 10 };

static void write_number(Emitter *emitter, uint64_t number)
{
    if (emitter->debug_size + MAX_NUMBER_SIZE > emitter->debug_capacity) {
        emitter->debug_capacity = MAX(2 * emitter->debug_capacity, 1024);
        uint8_t *grown = pool_allocate(&emitter->graph->pool, emitter->debug_capacity);
        emitter->debug = emitter->debug ? memcpy(grown, emitter->debug, emitter->debug_size) : grown;
        emitter->debug_size = MAX(emitter->debug_size, EMPTY_RECORD_SIZE);
    }
    for (; number >= 0x80; number >>= 7)
        emitter->debug[emitter->debug_size++] = (uint8_t)(number | 0x80);
    emitter->debug[emitter->debug_size++] = (uint8_t)number;
}

static Location location_for(Emitter *emitter, const Node *value)
{
    Width width = value->kind == KIND_REF ? WIDTH_REFERENCE : kind_is_wide(value->kind) ? WIDTH_WIDE : WIDTH_NARROW;
    if (value->flags & NODE_VIRTUAL)
        return (Location){LOCATION_OBJECT, width, value->id};
    if (node_is_constant(value)) {
        uint64_t bits = width == WIDTH_WIDE ? (uint64_t)value->value : (uint32_t)value->value;
        return (Location){LOCATION_CONSTANT, width,
                          width == WIDTH_REFERENCE && bits ? constant_global(emitter->graph, value) : bits};
    }
    const Place *place = place_of(emitter, value);
    CHECK(place->held);
    if (!place->in_slot)
        return (Location){LOCATION_REGISTER, width, (uint64_t)place->reg};
    return (Location){LOCATION_SLOT, width, (uint64_t)slot_of(emitter, value).displacement / sizeof(uint64_t)};
}

static void write_location(Emitter *emitter, const Node *value)
{
    Location location = value ? location_for(emitter, value) : (Location){0};
    write_number(emitter, location.kind | location.width << 3);
    if (value)
        write_number(emitter, location.number);
}

/* Drops the record that was just written from `start` if it repeats an earlier one. Returns the offset to use. */
static uint32_t share_record(Emitter *emitter, uint32_t start, uint32_t *earlier, uint32_t *earlier_size)
{
    uint32_t size = emitter->debug_size - start;
    if (size == *earlier_size && memcmp(emitter->debug + start, emitter->debug + *earlier, size) == 0) {
        emitter->debug_size = start;
    } else {
        *earlier = start;
        *earlier_size = size;
    }
    return *earlier;
}

static uint32_t write_scope(Emitter *emitter, FrameState *state)
{
    uint32_t parent = state->parent ? write_scope(emitter, state->parent) : 0;
    uint32_t start = MAX(emitter->debug_size, EMPTY_RECORD_SIZE);
    const uint32_t head[] = {parent,
                             metadata_id(state->method),
                             state->bci,
                             state->lock_count,
                             state->elided_locks,
                             state->local_count,
                             state->stack_count};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        write_number(emitter, head[i]);
    uint32_t count = (uint32_t)state->local_count + state->stack_count;
    for (uint32_t i = 0; i < count; i += state->values[i] && kind_is_wide(state->values[i]->kind) ? 2 : 1)
        write_location(emitter, state->values[i]);
    for (uint32_t locks = state->elided_locks; locks; locks &= locks - 1)
        write_location(emitter, state->values[count + (uint32_t)__builtin_ctz(locks)]);
    return share_record(emitter, start, &state->encoded, &state->encoded_size);
}

static void write_reference_slots(Emitter *emitter, CodeSite *site)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < emitter->held_count; i++)
        count += emitter->held[i]->kind == KIND_REF && place_of(emitter, emitter->held[i])->in_slot;
    write_number(emitter, count);
    for (uint32_t i = 0; i < emitter->held_count; i++) {
        const Node *value = emitter->held[i];
        const Place *place = place_of(emitter, value);
        if (value->kind == KIND_REF && place->in_slot)
            write_number(emitter, location_for(emitter, value).number);
        if (value->kind == KIND_REF && place->reg != NO_REGISTER)
            site->reference_registers |= (uint16_t)REGISTER_BIT(place->reg);
    }
}

static void write_snapshots(Emitter *emitter, const Snapshot *snapshots)
{
    uint32_t count = 0;
    for (const Snapshot *snapshot = snapshots; snapshot; snapshot = snapshot->next)
        count++;
    write_number(emitter, count);
    for (const Snapshot *snapshot = snapshots; snapshot; snapshot = snapshot->next) {
        const Node *allocation = snapshot->allocation;
        write_number(emitter, allocation->id);
        write_number(emitter, metadata_id(allocation->bound));
        write_number(emitter, allocation->operation == IR_NEW_ARRAY ? (uint64_t)allocation->inputs[0]->value : 0);
        write_number(emitter, snapshot->count);
        for (uint32_t i = 0; i < snapshot->count; i++) {
            write_number(emitter, snapshot->fields[i].offset);
            write_number(emitter, snapshot->fields[i].type);
            write_location(emitter, snapshot->fields[i].value);
        }
    }
}

void describe_site(Emitter *emitter, CodeSite *site)
{
    const Node *node = emitter->node;
    if (!node->state)
        return;
    site->scope = write_scope(emitter, node->state);
    /* A trap needs no list of references; see visit_trap_slots. */
    bool collects = site->kind != SITE_TRAP && site->kind != SITE_FAULT;
    if (!collects && !node->snapshots)
        return;
    uint32_t start = emitter->debug_size;
    if (collects)
        write_reference_slots(emitter, site);
    else
        write_number(emitter, 0);
    write_snapshots(emitter, node->snapshots);
    site->objects = share_record(emitter, start, &emitter->last_objects, &emitter->last_objects_size);
}

PendingSite *record_site(Emitter *emitter, CodeSite site, uint32_t ahead)
{
    if (!site.scope)
        describe_site(emitter, &site);
    site.offset = emitter->assembler.open->size + ahead;
    PendingSite *pending = POOL_APPEND(&emitter->graph->pool, emitter->sites, emitter->site_count);
    *pending = (PendingSite){.site = site, .fragment = emitter->assembler.open};
    return pending;
}

static int by_offset(const void *first, const void *second)
{
    return ((const CodeSite *)first)->offset < ((const CodeSite *)second)->offset ? -1 : 1;
}

void finish_sites(Emitter *emitter)
{
    CompiledMethod *code = emitter->graph->code;
    if (!emitter->site_count)
        return;
    write_number(emitter, 0);
    code->debug_size = emitter->debug_size;
    code->debug = memcpy(memory_allocate(ARENA_METADATA, code->debug_size), emitter->debug, code->debug_size);
    code->site_count = emitter->site_count;
    code->sites = memory_allocate(ARENA_METADATA, code->site_count * sizeof *code->sites);
    for (uint32_t i = 0; i < code->site_count; i++) {
        const PendingSite *pending = &emitter->sites[i];
        code->sites[i] = pending->site;
        code->sites[i].offset += pending->fragment->offset;
        if (pending->catch_block)
            code->sites[i].detail = fragment_offset(pending->catch_block);
    }
    qsort(code->sites, code->site_count, sizeof *code->sites, by_offset);
}

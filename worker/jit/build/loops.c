/* worker/jit/build/loops.c: the headers of loops, and which loops need none because they are unrolled. */
#include "worker/jit/build/builder.h"

enum {
    MAX_UNROLLED_ROUNDS = 9,
    MAX_UNROLLED_BYTES = 900,
    MAX_UNROLLING_NODES = 3000, /* In the whole graph. */
};

/* Runs for each entry to the method. */
#define UNROLLING_FREQUENCY 0.1F

void open_loop(Builder *builder, const FlowBlock *flow_block)
{
    Graph *graph = builder->graph;
    Activation *activation = builder->activation;
    Block *preheader = graph->block;
    Block *header = block_new(graph, preheader, MIN(preheader->frequency * flow_block->trips, 1e12F));
    end_with_jump(builder, preheader, header);
    header->entry = preheader->last;
    header->entry->state = state_at(builder, flow_block->start);
    graph->block = header;

    uint32_t locals = activation->method->info->code.max_locals;
    Node **values = activation->frame.values;
    for (uint32_t slot = 0; slot < locals + activation->frame.stack_count; slot++) {
        Node *first = values[slot] = header->entry->state->values[slot];
        if (first && (slot >= locals || bitset_has(flow_block->stored, slot))) {
            values[slot] = phi_new(graph, header, first->kind);
            phi_append(graph, values[slot], first);
        }
    }
    forget_memory(builder);
    /* A constructor may store a final field again. */
    if (activation->method->info->member.name == SYMBOL("<init>"))
        builder->memory = NULL;
    activation->headers[flow_block->order] = path_new(builder, header, frame_copy(builder, activation));
    node_insert(graph, node_new(graph, IR_POLL, KIND_VOID, 0, NULL))->state = state_at(builder, flow_block->start);
}

void close_loop(Builder *builder, const Path *header)
{
    const AbstractFrame *frame = &builder->activation->frame;
    match_locks(builder->graph, &header->frame, frame);
    for (uint32_t slot = 0; slot < builder->activation->method->info->code.max_locals + frame->stack_count; slot++) {
        Node *phi = header->frame.values[slot];
        if (phi && phi->block == header->block)
            phi_append(builder->graph, phi, frame->values[slot]);
    }
    end_with_jump(builder, builder->graph->block, header->block);
}

static bool is_settled(const Node *value)
{
    return value &&
           (node_is_constant(value) || (value->operation == IR_NEW_ARRAY && node_is_constant(value->inputs[0])));
}

/* Whether the header does nothing but compare values that are likely to be constants in this round. */
static bool test_is_settled(const Activation *activation, const FlowBlock *header)
{
    const uint8_t *bytes = activation->method->info->code.bytes;
    if (bytes[header->last] < OP_IFEQ || bytes[header->last] > OP_IF_ICMPLE)
        return false;
    for (uint32_t bci = header->start; bci < header->last; bci += bytecode_length(bytes, bci)) {
        Opcode opcode = bytes[bci];
        uint32_t local;
        Opcode access = bytecode_local_access(bytes, bci, &local);
        if (access == OP_ILOAD || access == OP_ALOAD) {
            if (!is_settled(activation->frame.values[local]))
                return false;
        } else if (opcode > OP_LDC_W && opcode != OP_ARRAYLENGTH && opcode != OP_GETSTATIC && opcode != OP_IADD &&
                   opcode != OP_ISUB) {
            return false;
        }
    }
    return true;
}

/* The bytecode of all rounds, with that of an inner loop counted as often as it runs. */
static float unrolled_size(const Flow *flow, const FlowBlock *header)
{
    float size = 0;
    FOR_EACH_MEMBER(order, header->members, bitset_words(flow->count)) {
        const FlowBlock *block = flow->order[order];
        if (block->frequency > 0)
            size += (float)(block->end - block->start) * MAX(block->frequency / header->frequency, 1);
    }
    return size * header->trips;
}

bool loop_is_worth_unrolling(const Builder *builder, const FlowBlock *header, uint32_t round)
{
    const Graph *graph = builder->graph;
    const Activation *activation = builder->activation;
    /* The header runs once more than the body, and the profile's counts are rounded. */
    if (graph->code->tier == TIER_QUICK || round > MAX_UNROLLED_ROUNDS || header->trips > MAX_UNROLLED_ROUNDS + 2 ||
        graph->node_count > MAX_UNROLLING_NODES || header->frequency == 0 || !test_is_settled(activation, header))
        return false;
    return round || (graph->block->frequency >= UNROLLING_FREQUENCY &&
                     unrolled_size(activation->flow, header) <= MAX_UNROLLED_BYTES);
}

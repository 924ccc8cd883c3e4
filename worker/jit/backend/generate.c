#include "worker/jit/backend/generate.h"

#include "worker/host/cores.h"
#include "worker/jit/backend/emitter.h"

/* How far a null check looks for an access that can fault in its place. */
enum { MAX_FAULT_DISTANCE = 4 };

static bool faults_on_null(const Node *node, const Node *object)
{
    switch (node->operation) {
    case IR_LOAD_FIELD:
    case IR_STORE_FIELD: return node->inputs[0] == object && node->field->offset < HEAP_NULL_GUARD;
    case IR_CLASS_OF:
    case IR_ARRAY_LENGTH: return node->inputs[0] == object;
    default: return false;
    }
}

static void make_null_check_implicit(Node *guard)
{
    Node *access = guard->next;
    for (int distance = 0; distance < MAX_FAULT_DISTANCE && node_has(access, IS_PURE); distance++)
        access = access->next;
    if (!faults_on_null(access, guard->inputs[0]) || access->state)
        return;
    access->flags |= NODE_MAY_FAULT;
    access->state = guard->state;
    access->snapshots = guard->snapshots;
    node_remove(guard);
}

static void prepare(Emitter *emitter)
{
    FOR_EACH_BLOCK(block, emitter->graph) {
        FOR_EACH_NODE(node, block) {
            if (node->operation == IR_GUARD && node->flags & NODE_MAY_FAULT)
                make_null_check_implicit(node);
            else if (node->operation == IR_POLL && !block_is_loop_header(block))
                node_remove(node);
            else if (node->operation == IR_CALL || node->operation == IR_POLL)
                emitter->checks_stack = true;
        }
    }
}

static void emit_node(Emitter *emitter, Node *node)
{
    switch (node->operation) {
    case IR_ADD ... IR_REVERSE_BYTES:
        (kind_is_floating(node->kind) ? emit_floating : emit_arithmetic)(emitter, node);
        break;
    case IR_AS_REFERENCE:
    case IR_CONVERT ... IR_COMPARE: emit_conversion(emitter, node); break;
    case IR_SELECT: emit_select(emitter, node); break;
    case IR_CLASS_OF ... IR_METADATA:
    case IR_LOAD_FIELD ... IR_STORE_RAW: emit_access(emitter, node); break;
    case IR_MIRROR ... IR_NEWEST_LOCK:
    case IR_CACHED_BOX ... IR_UNLOCK: emit_object_operation(emitter, node); break;
    case IR_VECTOR_LOOP: emit_vector_loop(emitter, node); break;
    case IR_COMPARE_EXCHANGE ... IR_FENCE: emit_atomic(emitter, node); break;
    case IR_KEEP_ALIVE: break;
    default: emit_control(emitter, node); break;
    }
}

/* The operations whose code neither writes SCRATCH, except with the address of an array, nor lets objects move. */
static bool keeps_scratch(const Node *node)
{
    switch (node->operation) {
    case IR_ADD ... IR_MULTIPLY:
    case IR_AND ... IR_NEGATE:
    case IR_CONVERT ... IR_REINTERPRET:
    case IR_CLASS_OF ... IR_METADATA:
    case IR_LOAD_FIELD:
    case IR_LOAD_ELEMENT: return true;
    case IR_STORE_FIELD:
    case IR_STORE_ELEMENT: return node->type != TYPE_REFERENCE;
    case IR_GUARD:
    case IR_BRANCH: return !kind_is_floating(node->inputs[0]->kind);
    default: return false;
    }
}

static void emit_block(Emitter *emitter, Block *block)
{
    BlockCode *code = &emitter->blocks[block->id];
    enter_block(emitter, block);
    asm_bind_in(&emitter->assembler, &code->chain, code->label);
    for (Node *node = block->first; node; node = node->next) {
        if (node->operation == IR_PHI)
            continue;
        begin_node(emitter, node);
        if (node_has(node, IS_SAFEPOINT))
            emitter->marked_object = emitter->new_object = NULL;
        emit_node(emitter, node);
        finish_node(emitter);
        if (!keeps_scratch(node))
            emitter->scratch_array = NULL;
    }
    leave_block(emitter);
}

static void emit_tails(Emitter *emitter, Operation ending)
{
    FOR_EACH_BLOCK(block, emitter->graph) {
        BlockCode *code = &emitter->blocks[block->id];
        if (block->last->operation != ending)
            continue;
        asm_bind_in(&emitter->assembler, &code->chain, code->tail);
        if (ending == IR_RETURN) {
            emit_epilogue(emitter);
        } else {
            write_edge_moves(emitter, block);
            asm_jump(&emitter->assembler, emitter->blocks[block->successors[0]->id].label);
        }
    }
}

/* A loop that tests at its top is laid out with that test last, so that each round takes one jump. */
static bool is_rotated(const Block *header)
{
    const Loop *loop = header->loop;
    return header != loop->last && header->last->operation == IR_BRANCH &&
           loop_contains(loop, header->successors[0]) != loop_contains(loop, header->successors[1]);
}

static void lay_out(Emitter *emitter, Chain *code)
{
    Chain cold = {0};
    bool aligns_next = false;
    FOR_EACH_BLOCK(block, emitter->graph) {
        Chain *chain = &emitter->blocks[block->id].chain;
        aligns_next |= block_is_loop_header(block) && !block->loop->has_inner;
        if (emitter->liveness.blocks[block->id].is_cold || block->last->operation == IR_TRAP) {
            chain_append(&cold, chain);
        } else if (!block_is_loop_header(block) || !is_rotated(block)) {
            chain->first->aligned = aligns_next;
            aligns_next = false;
            chain_append(code, chain);
        }
        for (const Loop *loop = block->loop; loop && loop->last == block; loop = loop->parent) {
            if (is_rotated(loop->header))
                chain_append(code, &emitter->blocks[loop->header->id].chain);
        }
    }
    chain_append(code, &cold);
    chain_append(code, &emitter->slow_paths);
}

typedef struct {
    Emitter *emitter;
    Chain whole;
    size_t size;
} LinkedCode;

static void place_code(void *context)
{
    LinkedCode *linked = context;
    Emitter *emitter = linked->emitter;
    CompiledMethod *code = emitter->graph->code;
    if (!code_reserve(code, linked->size)) {
        graph_fail(emitter->graph, "no memory for code");
        return;
    }
    assembler_write(&emitter->assembler, &linked->whole, code_writable(code_address(code)), code_address(code));
    finish_sites(emitter);
}

void graph_generate(Graph *graph)
{
    Pool *pool = &graph->pool;
    Emitter emitter = {.graph = graph, .assembler = {.pool = pool}};
    prepare(&emitter);
    liveness_analyze(&emitter.liveness, graph);
    if (graph_has_failed(graph))
        return;
    emitter.places = POOL_NEW(pool, Place, graph->node_count);
    emitter.held = POOL_NEW(pool, Node *, graph->node_count);
    emitter.blocks = POOL_NEW(pool, BlockCode, graph->block_count);
    for (uint32_t id = 0; id < graph->node_count; id++)
        emitter.places[id].hint = NO_REGISTER;
    for (uint32_t id = 0; id < graph->block_count; id++) {
        emitter.blocks[id].label = asm_label(&emitter.assembler);
        emitter.blocks[id].tail = asm_label(&emitter.assembler);
    }
    FOR_EACH_BLOCK(block, graph) {
        emit_block(&emitter, block);
        if (graph_has_failed(graph))
            return;
    }
    emit_tails(&emitter, IR_JUMP);

    CompiledMethod *code = graph->code;
    code->frame_size = emitter.slot_count * (uint32_t)sizeof(uint64_t);
    emit_tails(&emitter, IR_RETURN);
    Chain whole = {0};
    emit_prologue(&emitter, &whole);
    lay_out(&emitter, &whole);
    size_t size = assembler_link(&emitter.assembler, &whole);
    task_delegate(place_code, &(LinkedCode){&emitter, whole, size});
}

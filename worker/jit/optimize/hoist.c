/* worker/jit/optimize/hoist.c: loop-invariant code motion.
 * A load moves only where the preheader has its own proof that it is safe: no test that stays in the loop is trusted
 * to have been passed. */
#include "worker/jit/optimize/counted.h"
#include "worker/jit/optimize/passes.h"
#include "worker/link/link.h"

typedef struct {
    Graph *graph;
    const Loop *loop;
    Block *preheader;
    const Block *latch;
    bool writes_anything;
    uint32_t written_elements; /* A bit for each BasicType. */
    const Field **written_fields;
    uint32_t written_count;
    /* For each type, the one store in the loop that can write such elements; NULL if there are several, or none. */
    Node *only_stores[TYPE_VOID];
} Hoisting;

static bool writes_field(const Hoisting *hoisting, const Field *field)
{
    for (uint32_t i = 0; i < hoisting->written_count; i++) {
        if (hoisting->written_fields[i] == field)
            return true;
    }
    return false;
}

static void note_elements_written(Hoisting *hoisting, BasicType type, Node *store)
{
    hoisting->only_stores[type] = hoisting->written_elements >> type & 1 ? NULL : store;
    hoisting->written_elements |= 1U << type;
}

static void note_writes(Hoisting *hoisting, Node *node)
{
    Operation operation = node->operation;
    if (operation == IR_STORE_FIELD && !writes_field(hoisting, node->field))
        *POOL_APPEND(&hoisting->graph->pool, hoisting->written_fields, hoisting->written_count) = node->field;
    else if (operation == IR_STORE_ELEMENT || (operation == IR_CALL_LEAF && node->type))
        note_elements_written(hoisting, node->type, operation == IR_STORE_ELEMENT ? node : NULL);
    else if (operation == IR_STORE_RAW && node->inputs[0]->bound && class_is_array(node->inputs[0]->bound))
        hoisting->written_elements = ~0U;
    else if (operation == IR_CALL_LEAF || operation == IR_STORE_RAW)
        hoisting->writes_anything |=
            !(node->flags & NODE_READS_ONLY) && !(operation == IR_STORE_RAW && node_equals(node->inputs[0], 0));
    else
        hoisting->writes_anything |=
            operation == IR_CALL || operation == IR_FENCE || operation == IR_LOCK || node->flags & NODE_ORDERED;
}

static bool holds(Graph *graph, Test test)
{
    return test_decide(graph, &test) == ALWAYS;
}

static bool ensure(const Hoisting *hoisting, Test test)
{
    return require_early(hoisting->graph, hoisting->loop, test, TRAP_HOISTED);
}

static bool ensure_instance(const Hoisting *hoisting, Node *object, Class *class)
{
    Graph *graph = hoisting->graph;
    if (!known_non_null(graph, object))
        return false;
    return known_instance(graph, object, class) == ALWAYS ||
           ensure(hoisting, test_subtype(graph, add_unary(graph, IR_CLASS_OF, KIND_INT, object), class));
}

/* `type` is zero for any kind of array. */
static bool ensure_array(const Hoisting *hoisting, Node *array, BasicType type)
{
    Graph *graph = hoisting->graph;
    if (!known_non_null(graph, array))
        return false;
    const Class *known = known_class(graph, array);
    if (known && class_is_array(known))
        return !type || type == known->element_type || (type == TYPE_BYTE && known->element_type == TYPE_BOOLEAN);
    if (type && type != TYPE_BYTE)
        return ensure_instance(hoisting, array,
                               type == TYPE_REFERENCE ? core_class(CORE_OBJECT_ARRAY) : primitive_array_class(type));
    /* Only arrays have an element type, and the two that take one byte have equal low bits. */
    Node *element =
        add_metadata(graph, add_unary(graph, IR_CLASS_OF, KIND_INT, array), offsetof(Class, element_type), TYPE_BYTE);
    if (!ensure(hoisting, (Test){IF_NOT_EQUAL, element, constant_int(graph, 0)}))
        return false;
    Node *bits = add_with_constant(graph, IR_AND, element, 3);
    return !type || (ensure(hoisting, (Test){IF_EQUAL, bits, constant_int(graph, 0)}) &&
                     ensure(hoisting, (Test){IF_NOT_EQUAL, element, constant_int(graph, TYPE_REFERENCE)}));
}

static bool element_is_invariant(const Hoisting *hoisting, const Node *load)
{
    Graph *graph = hoisting->graph;
    if (hoisting->writes_anything || hoisting->written_elements >> load->type & 1 ||
        !ensure_array(hoisting, load->inputs[0], load->type))
        return false;
    return holds(graph,
                 (Test){IF_BELOW, load->inputs[1], add_unary(graph, IR_ARRAY_LENGTH, KIND_INT, load->inputs[0])});
}

/* For a node whose inputs are all invariant. May add the guards that make it so. */
static bool is_safe_early(const Hoisting *hoisting, Node *node)
{
    Graph *graph = hoisting->graph;
    switch (node->operation) {
    case IR_DIVIDE ... IR_REMAINDER_UNSIGNED:
        node->flags &= ~NODE_NO_OVERFLOW;
        return kind_is_floating(node->kind) ||
               holds(graph, (Test){IF_NOT_EQUAL, node->inputs[1], constant_of(graph, node->kind, 0)});
    case IR_CLASS_OF: return known_non_null(graph, node->inputs[0]);
    case IR_ARRAY_LENGTH: return ensure_array(hoisting, node->inputs[0], node->type);
    /* What is read of a class must come straight from an object, or it may be no class. */
    case IR_METADATA:
        return node->inputs[0]->operation == IR_CLASS_OF && node->value < (int64_t)offsetof(Class, vtable);
    case IR_MIRROR: return node->inputs[0]->operation == IR_CLASS_OF;
    case IR_IS_SUBTYPE: return node->inputs[0]->operation == IR_CLASS_OF && node_is_constant(node->inputs[1]);
    case IR_CLASS_IS_OPEN:
    case IR_CURRENT_THREAD: return true;
    case IR_LOAD_FIELD:
        if (node->flags & NODE_ORDERED || writes_field(hoisting, node->field) ||
            (hoisting->writes_anything && !(node->flags & NODE_IMMUTABLE)))
            return false;
        return node->field->access & ACC_STATIC || ensure_instance(hoisting, node->inputs[0], node->field->owner);
    case IR_LOAD_ELEMENT: return element_is_invariant(hoisting, node);
    default: return node_has(node, IS_PURE);
    }
}

/* A load of the same variable at the end of the preheader, with nothing since that could write it. */
static Node *equal_load(const Hoisting *hoisting, const Node *load)
{
    for (Node *node = hoisting->preheader->last->previous; node; node = node->previous) {
        if (node->operation == load->operation && node->value == load->value && node->type == load->type &&
            (!load->input_count || (node->inputs[0] == load->inputs[0] &&
                                    node->inputs[load->input_count - 1] == load->inputs[load->input_count - 1])))
            return node;
        if (node->operation != IR_GUARD &&
            (!(operation_traits[node->operation] & (IS_VALUE | IS_REMOVABLE)) || node->flags & NODE_ORDERED))
            break;
    }
    return NULL;
}

static void move_out(const Hoisting *hoisting, Node *node)
{
    Node *equal = node_has(node, IS_VALUE) ? values_find(hoisting->graph, node) : equal_load(hoisting, node);
    if (equal) {
        node_replace(node, equal);
    } else {
        node_remove(node);
        node_insert(hoisting->graph, node);
        /* Its class may have followed from a test that stays in the loop. */
        if (node->operation == IR_LOAD_ELEMENT && node->bound)
            node->bound = known_element_class(hoisting->graph, node->inputs[0]);
    }
}

/* A guard off the common path may depend on the branch that leads there. Checks of nulls and classes seldom do; a
 * bounds check is risked as the ranges of counters are. */
static bool hoist_guard(const Hoisting *hoisting, const Node *guard)
{
    bool is_bounds_check = guard->reason == TRAP_EXCEPTION && guard->condition & IF_UNSIGNED;
    if (block_dominates(guard->block, hoisting->latch) || (guard->reason != TRAP_UNREACHED && !is_bounds_check))
        return ensure(hoisting, test_of(guard));
    return is_bounds_check && guard->block->frequency > hoisting->loop->header->frequency / 4 &&
           require_early(hoisting->graph, hoisting->loop, test_of(guard), TRAP_RANGE);
}

static void hoist_node(const Hoisting *hoisting, Node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++) {
        node->inputs[i] = node_resolved(node->inputs[i]);
        if (!is_invariant(hoisting->loop, node->inputs[i]))
            return;
    }
    if (node->operation != IR_GUARD) {
        if (is_safe_early(hoisting, node))
            move_out(hoisting, node);
    } else if (hoist_guard(hoisting, node)) {
        node_remove(node);
    }
}

/* Splits an index into the loop's counter and a constant. */
static bool offset_from(const Node *counter, const Node *index, int32_t *offset)
{
    bool adds = index->operation == IR_ADD && node_is_constant(index->inputs[1]);
    *offset = adds ? (int32_t)index->inputs[1]->value : 0;
    return (adds ? index->inputs[0] : index) == counter;
}

static bool reads_last_store(const Hoisting *hoisting, const CountedLoop *counted, const Node *load)
{
    const Node *store = load->operation == IR_LOAD_ELEMENT ? hoisting->only_stores[load->type] : NULL;
    int32_t read;
    int32_t written;
    return store && load->type != TYPE_REFERENCE && store->inputs[0] == load->inputs[0] &&
           is_invariant(hoisting->loop, load->inputs[0]) && store->block->loop == hoisting->loop &&
           block_dominates(store->block, hoisting->latch) && offset_from(counted->counter, load->inputs[1], &read) &&
           offset_from(counted->counter, store->inputs[1], &written) && read != written &&
           node_equals(counted->stride, (int64_t)written - read);
}

/* Keeps what one round stores for the next in a phi. The load's bounds check stays, so the first round's element can be
 * any if its index is wrong. */
static void carry_store(const Hoisting *hoisting, const CountedLoop *counted, Node *load)
{
    Graph *graph = hoisting->graph;
    Node *array = load->inputs[0];
    Node *zero = constant_int(graph, 0);
    graph_move_to(graph, hoisting->preheader, hoisting->preheader->last);
    if (!ensure_array(hoisting, array, load->type))
        return;
    Node *length = NODE(graph, IR_ARRAY_LENGTH, KIND_INT, array);
    length->type = load->type;
    length = graph_add(graph, length);
    if (!require_early(graph, hoisting->loop, (Test){IF_GREATER, length, zero}, TRAP_RANGE))
        return;
    Node *index = counted_first_value(graph, counted, load->inputs[1]);
    Node *first = NODE(graph, IR_LOAD_ELEMENT, load->kind, array,
                       add_select(graph, (Test){IF_BELOW, index, length}, index, zero));
    first->type = load->type;
    Node *phi = phi_new(graph, hoisting->loop->header, load->kind);
    phi_append(graph, phi, node_insert(graph, first));
    Node *store = hoisting->only_stores[load->type];
    graph_move_to(graph, store->block, store);
    Node *stored = store->inputs[2];
    if (type_size_shift(load->type) < type_size_shift(TYPE_INT)) {
        stored = node_insert(graph, NODE(graph, IR_NARROW, KIND_INT, stored));
        stored->type = load->type;
    }
    while (phi->input_count < hoisting->loop->header->predecessor_count)
        phi_append(graph, phi, stored);
    node_replace(load, phi);
}

/* As in a running sum, or a row of a table that depends on its left neighbour. */
static void carry_stores(const Hoisting *hoisting, Loop *loop)
{
    if (hoisting->writes_anything || !hoisting->written_elements || hoisting->written_elements == ~0U)
        return;
    CountedLoop counted = counted_loop_find(loop);
    FOR_EACH_BLOCK_IN(block, loop) {
        FOR_EACH_NODE(node, block) {
            if (counted.counter && reads_last_store(hoisting, &counted, node))
                carry_store(hoisting, &counted, node);
        }
    }
}

static void hoist_from(Graph *graph, Loop *loop)
{
    Hoisting hoisting = {
        .graph = graph, .loop = loop, .preheader = loop->header->predecessors[0], .latch = loop_common_latch(loop)};
    FOR_EACH_BLOCK_IN(block, loop) {
        for (Node *node = block->first; node; node = node->next)
            note_writes(&hoisting, node);
    }
    graph_move_to(graph, hoisting.preheader, hoisting.preheader->last);
    FOR_EACH_BLOCK_IN(block, loop) {
        if (block->frequency < 1.5F * hoisting.preheader->frequency)
            continue;
        FOR_EACH_NODE(node, block)
            hoist_node(&hoisting, node);
    }
    if (!loop->has_inner)
        carry_stores(&hoisting, loop);
}

void hoist_invariants(Graph *graph)
{
    for (Loop *loop = graph->loops; loop && !graph_has_failed(graph); loop = loop->next)
        hoist_from(graph, loop);
    graph_clean(graph);
}

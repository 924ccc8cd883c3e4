/* worker/jit/build/classes.c: what involves classes: declared types, initialization, allocation and type tests. */
#include "shared/text.h"
#include "worker/classfile/descriptor.h"
#include "worker/jit/build/builder.h"
#include "worker/jit/tiering.h"
#include "worker/link/loader.h"
#include "worker/link/rewind.h"

Class *class_named(const Class *context, const Symbol *name)
{
    Class *class = name ? loader_find_loaded(class_loader(context), name) : NULL;
    if (!class || !tiering_is_saving() || class == context)
        return class;
    return class->lasting && (context->lasting || text_after(name->text, "java/")) ? class : NULL;
}

/* The verifier lets any object stand for an interface, so those promise nothing, as elements neither. */
static Class *declared_class(const Class *context, const char *descriptor)
{
    if (descriptor[0] == 'L') {
        const Symbol *name = symbol_find(descriptor + 1, (size_t)(strchr(descriptor, ';') - descriptor - 1));
        Class *class = class_named(context, name);
        /* In a hidden class its own name means itself. */
        return class && !class_is_interface(class) && !(context->hidden && !context->trusted) ? class : NULL;
    }
    if (descriptor[1] != 'L' && descriptor[1] != '[')
        return primitive_array_class(descriptor_type(descriptor[1]));
    const Class *component = declared_class(context, descriptor + 1);
    return component && component->array_class ? component->array_class : core_class(CORE_OBJECT_ARRAY);
}

Node *with_declared_class(Node *value, const Class *context, const char *descriptor)
{
    if (value->kind == KIND_REF)
        value->bound = declared_class(context, descriptor);
    return value;
}

Node *class_of(Builder *builder, Node *object)
{
    return add_unary(builder->graph, IR_CLASS_OF, KIND_INT, object);
}

void require_initialized(Builder *builder, Class *class)
{
    Graph *graph = builder->graph;
    if (counts_as_initialized(graph, class)) {
        assume_initialized(graph, class);
        return;
    }
    assume_loaded(graph, class);
    Node *open = node_insert(graph, node_new(graph, IR_CLASS_IS_OPEN, KIND_INT, 0, NULL));
    open->class = class;
    guard(builder, (Test){IF_NOT_EQUAL, open, constant_int(graph, 0)}, TRAP_UNINITIALIZED);
}

LikelyClasses likely_classes(Builder *builder, const Node *object, const Site *site)
{
    LikelyClasses likely = {0};
    if (!site)
        return likely;
    const Class *bound = known_class(builder->graph, object);
    float total = site->seen.counts[PROFILED_CLASSES];
    bool has_others = total > 0;
    for (size_t i = 0; i < PROFILED_CLASSES && site->seen.classes[i]; i++) {
        Class *class = class_at(site->seen.classes[i]);
        float count = site->seen.counts[i];
        if (bound && !class_is_subtype(class, bound))
            continue;
        if (class_is_dormant(class)) {
            has_others = true;
            total += count;
            continue;
        }
        uint32_t place = likely.count++;
        for (; place && likely.shares[place - 1] < count; place--) {
            likely.classes[place] = likely.classes[place - 1];
            likely.shares[place] = likely.shares[place - 1];
        }
        likely.classes[place] = class;
        likely.shares[place] = count;
        total += count;
    }
    for (uint32_t i = 0; i < likely.count; i++)
        likely.shares[i] /= total;
    likely.complete = likely.count && !builder->graph->code->is_general && !has_others;
    return likely;
}

/* ---- Allocation ---- */

static Node *add_allocation(Builder *builder, Node *node, Class *class)
{
    node->bound = class;
    node->flags = NODE_NON_NULL | (class ? NODE_EXACT : 0);
    if (class)
        assume_loaded(builder->graph, class);
    return add_restartable(builder, node);
}

Node *new_object(Builder *builder, Class *class)
{
    require_initialized(builder, class);
    Node *node = node_new(builder->graph, IR_NEW_OBJECT, KIND_REF, 0, NULL);
    node->class = class;
    return add_allocation(builder, node, class);
}

Node *new_array(Builder *builder, Node *class, BasicType type, Node *length)
{
    Graph *graph = builder->graph;
    Node *node = NODE(graph, IR_NEW_ARRAY, KIND_REF, length, class);
    node->type = type;
    add_allocation(builder, node, node_is_constant(class) ? class_at((ClassId) class->value) : NULL);
    facts_learn(graph, (Test){IF_AT_LEAST, length, constant_int(graph, 0)});
    return node;
}

/* A matrix of a few rows, made row by row. */
static Node *new_small_matrix(Builder *builder, Class *class, Node *const *lengths)
{
    Graph *graph = builder->graph;
    Class *row_class = class->component;
    Node *matrix = new_array(builder, constant_class(graph, class), TYPE_REFERENCE, lengths[0]);
    for (int32_t index = 0; index < lengths[0]->value; index++) {
        Node *row = new_array(builder, constant_class(graph, row_class), row_class->element_type, lengths[1]);
        store_element(builder, matrix, constant_int(graph, index), TYPE_REFERENCE, row);
    }
    return matrix;
}

static Node *new_nested(Builder *builder, Class *class, uint32_t dimensions)
{
    enum { FEW_ROWS = 6 };
    Node **lengths = POOL_NEW(&builder->graph->pool, Node *, dimensions);
    for (uint32_t i = dimensions; i--;)
        lengths[i] = pop(builder);
    if (dimensions == 2 && node_is_constant(lengths[0]) && lengths[0]->value > 0 && lengths[0]->value <= FEW_ROWS)
        return new_small_matrix(builder, class, lengths);
    Node *node = node_new(builder->graph, IR_NEW_NESTED_ARRAY, KIND_REF, dimensions, lengths);
    node->class = class;
    return add_allocation(builder, node, class);
}

void build_allocation(Builder *builder)
{
    const Activation *activation = builder->activation;
    const uint8_t *bytes = activation->method->info->code.bytes + activation->bci;
    const Cell *cell = current_cell(builder);
    Class *class = NULL;
    if (bytes[0] == OP_NEWARRAY)
        class = primitive_array_class(bytes[1]);
    else if (bytes[0] == OP_MULTIANEWARRAY)
        class = linked_class(activation->method->owner, bytes_u2(bytes + 1));
    else if (cell->opcode >= OPCODE_COUNT)
        class = class_at(cell_operand(cell));

    if (!class)
        trap(builder, TRAP_UNREACHED, state_before(builder));
    else if (bytes[0] == OP_NEW)
        push(builder, new_object(builder, class));
    else if (bytes[0] == OP_MULTIANEWARRAY)
        push(builder, new_nested(builder, class, bytes[3]));
    else
        push(builder, new_array(builder, constant_class(builder->graph, class), class->element_type, pop(builder)));
}

/* ---- Type tests ---- */

/* Goes on where `object` is not null. Unless the profile rules it out, the other path goes on `null`. */
static void set_null_aside(Builder *builder, Node *object, const Site *site, Path **null)
{
    Test non_null = test_non_null(builder->graph, object);
    if (site && site->seen.classes[0] && !(current_cell(builder)->notes & NOTE_NULL_SEEN) && !node_equals(object, 0))
        guard(builder, non_null, TRAP_CLASS);
    else
        split(builder, non_null, 0.8F, null);
}

/* If only one class has been seen, checks for that one, which is as cheap as any test and tells more. */
static void speculate_on_class(Builder *builder, Node *object, const LikelyClasses *likely)
{
    if (likely->complete && likely->count == 1 && !known_exact_class(builder->graph, object))
        guard(builder, (Test){IF_EQUAL, class_of(builder, object), constant_class(builder->graph, likely->classes[0])},
              TRAP_CLASS);
}

void check_cast(Builder *builder, Node *object, Class *class, const Site *site)
{
    Graph *graph = builder->graph;
    if (node_equals(object, 0) || known_instance(graph, object, class) == ALWAYS)
        return;
    state_before(builder);
    Path *done = NULL;
    set_null_aside(builder, object, site, &done);
    if (graph->block) {
        LikelyClasses likely = likely_classes(builder, object, site);
        if (!done && !class_is_exact(class))
            speculate_on_class(builder, object, &likely);
        Node *actual = class_of(builder, object);
        Test fits = test_subtype(graph, actual, class);
        if (site)
            build_check(builder, fits, FAILED_CAST, actual, constant_class(graph, class));
        else
            guard(builder, fits, TRAP_EXCEPTION);
    }
    if (!done)
        return;
    suspend(builder, &done);
    merge(builder, done, NULL);
    facts_learn_class(graph, object, class, false);
}

static void answer(Builder *builder, Path *paths, bool result, Path **done)
{
    merge(builder, paths, NULL);
    if (builder->graph->block)
        push(builder, constant_int(builder->graph, result));
    suspend(builder, done);
}

void test_instance(Builder *builder, Node *object, Class *class, const Site *site, Path **done)
{
    Graph *graph = builder->graph;
    Path *no = NULL;
    Path *yes = NULL;
    Truth truth = known_instance(graph, object, class);
    if (truth == NEVER)
        suspend(builder, &no);
    else
        set_null_aside(builder, object, site, &no);
    if (graph->block && truth == SOMETIMES) {
        LikelyClasses likely = likely_classes(builder, object, site);
        float probability = likely.count ? 0.02F : 0.5F;
        for (uint32_t i = 0; i < likely.count; i++)
            probability += class_is_subtype(likely.classes[i], class) ? 0.96F * likely.shares[i] : 0;
        if (class->depth == DISPLAY_DEPTH)
            speculate_on_class(builder, object, &likely);
        split(builder, test_subtype(graph, class_of(builder, object), class), probability, &no);
    }
    suspend(builder, &yes);
    answer(builder, yes, true, done);
    answer(builder, no, false, done);
}

void build_type_test(Builder *builder)
{
    Graph *graph = builder->graph;
    const Activation *activation = builder->activation;
    bool casts = activation->method->info->code.bytes[activation->bci] == OP_CHECKCAST;
    const Site *site = script_site(activation->method->script, activation->bci);
    Node *object = operand_stack(builder)[activation->frame.stack_count - 1];
    if (!site) {
        /* Only null has come here, so the class may not even exist. */
        guard(builder, test_negated(test_non_null(graph, object)), TRAP_UNREACHED);
        pop(builder);
        push(builder, casts ? constant_null(graph) : constant_int(graph, 0));
    } else if (casts) {
        check_cast(builder, object, class_at(site->target), site);
    } else {
        Path *done = NULL;
        test_instance(builder, pop(builder), class_at(site->target), site, &done);
        continue_after(builder, done);
    }
}

void check_array_store(Builder *builder, Node *array, Node *value)
{
    Graph *graph = builder->graph;
    if (node_equals(value, 0) || (value->operation == IR_LOAD_ELEMENT && value->inputs[0] == array))
        return;
    /* Most arrays are just what their variable says. */
    Class *declared = known_class(graph, array);
    if (!(current_cell(builder)->notes & NOTE_MISJUDGED) && !graph->code->is_general &&
        !known_exact_class(graph, array)) {
        Class *guess = declared && declared->component ? declared : core_class(CORE_OBJECT_ARRAY);
        guard(builder, (Test){IF_EQUAL, class_of(builder, array), constant_class(graph, guess)}, TRAP_GUESS);
    }
    const Class *exact = known_exact_class(graph, array);
    if (exact && exact->component) {
        check_cast(builder, value, exact->component, NULL);
        return;
    }
    state_before(builder);
    Path *done = NULL;
    split(builder, test_non_null(graph, value), 0.9F, &done);
    if (graph->block) {
        Node *component = add_metadata(graph, class_of(builder, array), offsetof(Class, component), TYPE_INT);
        Node *fits = add_binary(graph, IR_IS_SUBTYPE, class_of(builder, value), component);
        guard(builder, (Test){IF_NOT_EQUAL, fits, constant_int(graph, 0)}, TRAP_EXCEPTION);
    }
    suspend(builder, &done);
    merge(builder, done, NULL);
}

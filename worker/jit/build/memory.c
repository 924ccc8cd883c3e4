/* worker/jit/build/memory.c: fields and array elements, with constants folded and repeated loads removed. */
#include "worker/interp/arithmetic.h"
#include "worker/jit/build/builder.h"
#include "worker/link/loader.h"

/* Older knowledge is dropped, which keeps each operation on the list quick. */
enum { MAX_KNOWN_VARIABLES = 40 };

typedef bool (*VariableFilter)(const KnownVariable *variable, const KnownVariable *other);

static const KnownVariable *with_variable(Builder *builder, const KnownVariable *list, KnownVariable variable)
{
    KnownVariable *entry = POOL_NEW(&builder->graph->pool, KnownVariable, 1);
    *entry = variable;
    entry->next = list;
    return entry;
}

static const KnownVariable *filtered(Builder *builder, const KnownVariable *list, VariableFilter keeps,
                                     const KnownVariable *other, unsigned room)
{
    if (!list || !room)
        return NULL;
    const KnownVariable *rest = filtered(builder, list->next, keeps, other, room - 1);
    if (!keeps(list, other))
        return rest;
    return rest == list->next ? list : with_variable(builder, rest, *list);
}

static void keep_only(Builder *builder, VariableFilter keeps, const KnownVariable *other)
{
    builder->memory = filtered(builder, builder->memory, keeps, other, MAX_KNOWN_VARIABLES);
}

static bool is_immutable(const KnownVariable *variable, const KnownVariable *unused)
{
    return variable->immutable;
}

void forget_memory(Builder *builder)
{
    keep_only(builder, is_immutable, NULL);
}

static bool survives_store(const KnownVariable *variable, const KnownVariable *stored)
{
    if (variable->field != stored->field || variable->type != stored->type)
        return true;
    if (!stored->object)
        return false;
    /* A final field is stored only in an object that is being constructed, which has no other name. */
    if (known_different(variable->object, stored->object) ||
        (variable->immutable && variable->object != stored->object && node_is_allocation(stored->object)))
        return true;
    return stored->index && stored->index != variable->index && node_is_constant(stored->index) &&
           node_is_constant(variable->index);
}

void forget_elements(Builder *builder, BasicType type)
{
    keep_only(builder, survives_store, &(KnownVariable){.type = type == TYPE_BOOLEAN ? TYPE_BYTE : type});
}

static const KnownVariable *find_variable(const KnownVariable *list, const KnownVariable *wanted)
{
    for (unsigned room = MAX_KNOWN_VARIABLES; list && room; list = list->next, room--) {
        if (list->object == wanted->object && list->field == wanted->field && list->index == wanted->index &&
            list->type == wanted->type)
            return list;
    }
    return NULL;
}

static bool is_known_in(const KnownVariable *variable, const KnownVariable *list)
{
    const KnownVariable *found = find_variable(list, variable);
    return found && found->value == variable->value;
}

const KnownVariable *common_memory(Builder *builder, const KnownVariable *first, const KnownVariable *second)
{
    return first == second ? first : filtered(builder, first, is_known_in, second, MAX_KNOWN_VARIABLES);
}

static void remember_store(Builder *builder, KnownVariable variable)
{
    keep_only(builder, survives_store, &variable);
    builder->memory = with_variable(builder, builder->memory, variable);
}

/* ---- Fields ---- */

Field *boot_field(const char *class_name, const char *name)
{
    const Class *class = loader_find_loaded(loader_of_object(0), symbol_find(class_name, strlen(class_name)));
    return class_declared_field(class, name);
}

static bool is_call_site_target(const Field *field)
{
    return field->owner->name == SYMBOL("java/lang/invoke/CallSite") && field->info->name == SYMBOL("target");
}

static bool has_prefix(const Symbol *name, const char *prefix)
{
    return strncmp(name->text, prefix, strlen(prefix)) == 0;
}

/* Whether nothing writes the field once its object is constructed. Reflection can write most final fields. */
static bool never_changes(const Field *field)
{
    const Class *owner = field->owner;
    if (field->injected)
        return owner == core_class(CORE_CLASS);
    if (!(field->access & ACC_FINAL) || field->access & ACC_STATIC)
        return false;
    if (owner->hidden || owner->record || (owner->trusted && has_prefix(owner->name, "jdk/internal/foreign/")))
        return true;
    bool in_java_lang = owner->trusted && has_prefix(owner->name, "java/lang/");
    return in_java_lang && (class_is_exact(owner) || has_prefix(owner->name, "java/lang/invoke/")) &&
           !is_call_site_target(field);
}

static uint8_t stable_dimensions_of(const Field *field)
{
    if (field->injected || !(field->info->annotations & ANNOTATION_STABLE))
        return 0;
    return (uint8_t)strspn(field->info->descriptor->text, "[");
}

static bool holds_default(const Graph *graph, const Node *object, uint32_t offset, BasicType type)
{
    return !variable_read(object_address(constant_object(graph, object)) + offset, type).bits;
}

static bool is_constant_field(Graph *graph, const Node *object, const Field *field)
{
    Class *owner = field->owner;
    bool is_static = field->access & ACC_STATIC;
    /* The builder goes on for a little after a cast that cannot succeed. */
    if (field->varies || (!is_static && !object_is_instance(constant_object(graph, object), owner)))
        return false;
    if (!is_static && owner->trusted && !field->injected && is_call_site_target(field)) {
        assume_target(graph, object);
        return true;
    }
    if (is_static && field->access & ACC_FINAL) {
        /* System.setOut and its like write final fields. */
        bool is_stream = owner->name == SYMBOL("java/lang/System") && field->type == TYPE_REFERENCE;
        if (is_stream || !counts_as_initialized(graph, owner))
            return false;
        assume_initialized(graph, owner);
        return true;
    }
    if (!field->injected && never_changes(field))
        return true;
    /* A guest cannot write the JDK's final fields, and the JDK does so only in objects that are not yet in use. */
    bool settles = field->injected || field->info->annotations & ANNOTATION_STABLE ||
                   (field->access & ACC_FINAL && owner->trusted);
    return settles && !holds_default(graph, object, field->offset, field->type);
}

Node *load_field(Builder *builder, Node *object, Field *field, bool ordered)
{
    Graph *graph = builder->graph;
    if (node_is_constant(object) && is_constant_field(graph, object, field)) {
        Node *constant = constant_in_object(graph, object, field->offset, field->type);
        if (field->type == TYPE_REFERENCE)
            constant->stable_dimensions = MAX(constant->stable_dimensions, stable_dimensions_of(field));
        return constant;
    }
    if (object->operation == IR_BOX && object->field == field)
        return object->inputs[0];
    /* The collector clears a referent, so a loop that waits for that must look again. */
    ordered |= field->access & ACC_VOLATILE || field->owner == core_class(CORE_REFERENCE);
    KnownVariable variable = {.object = object, .field = field, .type = field->type, .immutable = never_changes(field)};
    const KnownVariable *known = ordered ? NULL : find_variable(builder->memory, &variable);
    if (known)
        return known->value;
    Node *load = node_insert(graph, NODE(graph, IR_LOAD_FIELD, kind_of_type(field->type), object));
    load->field = field;
    load->type = field->type;
    load->flags = ordered ? NODE_ORDERED : variable.immutable ? NODE_IMMUTABLE : 0;
    variable.value = load;
    if (ordered)
        forget_memory(builder);
    else
        builder->memory = with_variable(builder, builder->memory, variable);
    return field->injected ? load : with_declared_class(load, field->owner, field->info->descriptor->text);
}

/* Records what a later load would give. A store of a narrow type drops the upper bits by itself. */
static Node *add_store(Builder *builder, Node *store, KnownVariable variable)
{
    Graph *graph = builder->graph;
    Node **value = &store->inputs[store->input_count - 1];
    variable.value = add_narrowing(graph, variable.type, *value);
    if (variable.type == TYPE_BOOLEAN)
        *value = variable.value;
    else if ((*value)->operation == IR_NARROW && type_size_shift((*value)->type) >= type_size_shift(variable.type))
        *value = (*value)->inputs[0];
    store->type = variable.type;
    remember_store(builder, variable);
    return node_insert(graph, store);
}

void store_field(Builder *builder, Node *object, Field *field, Node *value)
{
    KnownVariable variable = {.object = object, .field = field, .type = field->type, .immutable = never_changes(field)};
    add_store(builder, NODE(builder->graph, IR_STORE_FIELD, KIND_VOID, object, value), variable)->field = field;
}

void add_fence(Builder *builder, bool waits_for_stores)
{
    node_insert(builder->graph, node_new(builder->graph, IR_FENCE, KIND_VOID, 0, NULL))->value = waits_for_stores;
    forget_memory(builder);
}

void finish_volatile_store(Builder *builder)
{
    if (graph_needs_atomics(builder->graph))
        add_fence(builder, true);
}

void build_field_access(Builder *builder)
{
    const Activation *activation = builder->activation;
    const uint8_t *bytes = activation->method->info->code.bytes + activation->bci;
    if (current_cell(builder)->opcode < OPCODE_COUNT) {
        trap(builder, TRAP_UNREACHED, state_before(builder));
        return;
    }
    Field *field = linked_field(activation->method->owner, bytes_u2(bytes + 1));
    Node *value = bytes[0] == OP_PUTFIELD || bytes[0] == OP_PUTSTATIC ? pop(builder) : NULL;
    Node *object;
    if (field->access & ACC_STATIC) {
        require_initialized(builder, field->owner);
        object = constant_mirror(builder->graph, field->owner);
    } else {
        object = pop(builder);
        if (!build_null_check(builder, object))
            return;
    }
    if (value)
        store_field(builder, object, field, value);
    else
        push(builder, load_field(builder, object, field, false));
    if (value && field->access & ACC_VOLATILE)
        finish_volatile_store(builder);
}

/* ---- Elements. Arrays of booleans count as arrays of bytes. ---- */

Node *array_length_of(Builder *builder, Node *array, BasicType type)
{
    Node *length = NODE(builder->graph, IR_ARRAY_LENGTH, KIND_INT, array);
    length->type = type;
    return graph_add(builder->graph, length);
}

static Node *stable_element(Graph *graph, const Node *array, const Node *index, BasicType type)
{
    if (!array->stable_dimensions || !node_is_constant(index) || !array->value ||
        kind_of_type(array->bound->element_type) != kind_of_type(type) ||
        !array_has_range(constant_object(graph, array), (int32_t)index->value, 1))
        return NULL;
    type = array->bound->element_type;
    size_t offset = array_data_offset(type) + ((size_t)index->value << type_size_shift(type));
    if (offset > UINT32_MAX || holds_default(graph, array, (uint32_t)offset, type))
        return NULL;
    Node *element = constant_in_object(graph, array, (uint32_t)offset, type);
    if (type == TYPE_REFERENCE)
        element->stable_dimensions = MAX(element->stable_dimensions, array->stable_dimensions - 1);
    return element;
}

static Node *load_element(Builder *builder, Node *array, Node *index, BasicType type)
{
    Graph *graph = builder->graph;
    Node *constant = stable_element(graph, array, index, type);
    if (constant)
        return constant;
    KnownVariable variable = {.object = array, .index = index, .type = type};
    const KnownVariable *known = find_variable(builder->memory, &variable);
    if (known)
        return known->value;
    Node *load = variable.value = node_insert(graph, NODE(graph, IR_LOAD_ELEMENT, kind_of_type(type), array, index));
    load->type = type;
    if (type == TYPE_REFERENCE)
        load->bound = known_element_class(graph, array);
    builder->memory = with_variable(builder, builder->memory, variable);
    return load;
}

void store_element(Builder *builder, Node *array, Node *index, BasicType type, Node *value)
{
    add_store(builder, NODE(builder->graph, IR_STORE_ELEMENT, KIND_VOID, array, index, value),
              (KnownVariable){.object = array, .index = index, .type = type});
}

static bool check_element(Builder *builder, Node *array, Node *index, BasicType type)
{
    if (!build_null_check(builder, array))
        return false;
    Node *length = array_length_of(builder, array, type);
    return build_check(builder, (Test){IF_BELOW, index, length}, FAILED_INDEX_CHECK, index, length);
}

void build_element_load(Builder *builder, BasicType type)
{
    Node *index = pop(builder);
    Node *array = pop(builder);
    if (check_element(builder, array, index, type))
        push(builder, load_element(builder, array, index, type));
}

/* bastore keeps one bit of what it stores in an array of booleans. */
static Node *byte_to_store(Builder *builder, Node *array, Node *value)
{
    Graph *graph = builder->graph;
    Node *bit = add_narrowing(graph, TYPE_BOOLEAN, value);
    if (bit == value)
        return value;
    Node *booleans = constant_class(graph, primitive_array_class(TYPE_BOOLEAN));
    return add_select(graph, (Test){IF_EQUAL, class_of(builder, array), booleans}, bit, value);
}

void build_element_store(Builder *builder, BasicType type)
{
    Node *value = pop(builder);
    Node *index = pop(builder);
    Node *array = pop(builder);
    if (!check_element(builder, array, index, type))
        return;
    if (type == TYPE_REFERENCE)
        check_array_store(builder, array, value);
    store_element(builder, array, index, type, type == TYPE_BYTE ? byte_to_store(builder, array, value) : value);
}

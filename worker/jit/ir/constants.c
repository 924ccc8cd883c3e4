#include "worker/jit/ir/constants.h"

#include <string.h>

#include "worker/interp/arithmetic.h"
#include "worker/interp/script.h"
#include "worker/jit/ir/values.h"
#include "worker/link/rewind.h"

enum { MAX_RECORDS = 4096 };

Node *constant_of(Graph *graph, Kind kind, int64_t bits)
{
    Node key = {.operation = IR_CONSTANT, .kind = kind, .value = kind_is_wide(kind) ? bits : (int32_t)bits};
    Node *node = values_find(graph, &key);
    if (node)
        return node;
    node = node_new(graph, IR_CONSTANT, kind, 0, NULL);
    node->value = key.value;
    if (kind == KIND_REF && bits) {
        node->bound = graph->objects[bits - 1].class;
        node->flags = NODE_NON_NULL | NODE_EXACT;
    }
    values_remember(graph, node);
    return node;
}

Node *constant_floating(Graph *graph, Kind kind, double value)
{
    return constant_of(graph, kind, kind == KIND_FLOAT ? (Value){.f = (float)value}.i : (Value){.d = value}.j);
}

double constant_as_double(const Node *constant)
{
    Value value = {.j = constant->value};
    return constant->kind == KIND_FLOAT ? value.f : value.d;
}

static Assumption *add_assumption(Graph *graph, Assumption assumption)
{
    if (graph->assumption_count == MAX_RECORDS)
        graph_fail(graph, "too many assumptions");
    Assumption *record = POOL_APPEND(&graph->pool, graph->assumptions, graph->assumption_count);
    *record = assumption;
    return record;
}

/* Returns the new record, or NULL if the graph has it already. */
static Assumption *assume(Graph *graph, AssumptionKind kind, uint32_t object, uint32_t subject)
{
    for (const Assumption *other = graph->assumptions; other != graph->assumptions + graph->assumption_count; other++) {
        if (other->subject == subject && other->kind == kind && other->object == object)
            return NULL;
    }
    return add_assumption(graph, (Assumption){.kind = kind, .object = (uint16_t)object, .subject = subject});
}

static void assume_with_value(Graph *graph, AssumptionKind kind, uint32_t object, uint32_t subject, uint64_t value)
{
    for (const Assumption *other = graph->assumptions; other != graph->assumptions + graph->assumption_count; other++) {
        if (other->subject == subject && other->kind == kind && other->object == object && other->value == value)
            return;
    }
    add_assumption(graph, (Assumption){.kind = kind, .object = (uint16_t)object, .subject = subject, .value = value});
}

/* Follows the assumption that leads to the constant. */
static void assume_shape(Graph *graph, const Node *constant)
{
    Ref object = constant_object(graph, constant);
    if (object && graph->code->is_saved)
        assume_with_value(graph, ASSUME_SHAPE, (uint32_t)constant->value - 1, object_header(object)->class,
                          code_shape_detail(object));
}

static void assume_source(Graph *graph, AssumptionKind kind, const void *subject, uint64_t value, const Ref *global)
{
    const Node *constant = global ? constant_in_global(graph, global) : constant_null(graph);
    assume_with_value(graph, kind, (uint32_t)constant->value, metadata_id(subject), value);
    assume_shape(graph, constant);
}

void assume_resolved(Graph *graph, Class *from, uint16_t index)
{
    if (graph->code->is_saved && !link_entry_lasts(from, index))
        assume_with_value(graph, ASSUME_RESOLVED, index, metadata_id(from), from->resolved[index]);
}

void assume_linked(Graph *graph, Method *method, uint32_t bci)
{
    uint16_t index = graph->code->is_saved ? script_linked_entry(method, bci) : 0;
    if (!index)
        return;
    Class *from = method->owner;
    ConstantTag tag = from->file->tags[index];
    LinkedCall call = {0};
    Opcode opcode = method->info->code.bytes[bci];
    if (opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEDYNAMIC)
        script_linked_call(method->script, bci, &call);
    if (tag == CONSTANT_INVOKE_DYNAMIC || (call.target && !linked_method(from, index))) {
        assume_source(graph, ASSUME_ADAPTER, method, (uint64_t)metadata_id(call.target) << 32 | bci, call.appendix);
    } else if (tag == CONSTANT_CLASS) {
        assume_resolved(graph, from, index);
    } else if (opcode <= OP_LDC2_W) {
        assume_source(graph, ASSUME_CONSTANT, from, index, linked_constant(from, index));
    } else {
        assume_resolved(graph, from, from->file->constants[index].first);
        /* A primitive of java.lang.invoke follows from the descriptor. */
        if (!call.target || call.target->kind < METHOD_INVOKE_BASIC || call.target->kind > METHOD_LINK_TO_INTERFACE)
            assume_resolved(graph, from, index);
    }
}

bool counts_as_initialized(const Graph *graph, const Class *class)
{
    const CompiledMethod *code = graph->code;
    return class->state == CLASS_INITIALIZED &&
           (!code->is_saved || !class->initialized_at || class->initialized_at < code->method->script->warm_at);
}

static uint32_t weak_global_for(Ref object)
{
    return metadata_id(global_new(globals_weak(), object));
}

void assume_loaded(Graph *graph, Class *class)
{
    bool stays = graph->code->is_saved ? class_lasts(class) : class->group->permanent;
    Assumption *assumption = stays ? NULL : assume(graph, ASSUME_LOADED, 0, metadata_id(class));
    if (assumption && !graph->is_detached)
        assumption->value = weak_global_for(*class->mirror);
}

void assume_initialized(Graph *graph, Class *class)
{
    assume_loaded(graph, class);
    assume(graph, ASSUME_INITIALIZED, 0, metadata_id(class));
}

void assume_not_overridden(Graph *graph, Method *method)
{
    assume_loaded(graph, method->owner);
    assume(graph, ASSUME_NOT_OVERRIDDEN, 0, metadata_id(method));
}

void assume_target(Graph *graph, const Node *call_site)
{
    constant_global(graph, call_site);
    assume(graph, ASSUME_TARGET, (uint32_t)call_site->value - 1, 0);
}

Node *constant_class(Graph *graph, Class *class)
{
    assume_loaded(graph, class);
    return constant_int(graph, (int32_t)metadata_id(class));
}

Node *constant_method(Graph *graph, Method *method)
{
    assume_loaded(graph, method->owner);
    return constant_int(graph, (int32_t)metadata_id(method));
}

/* A mirror is known by its class, which a detached graph can tell too. */
static Node *embed_known(Graph *graph, KnownObject known)
{
    bool is_mirror = known.class->shape == SHAPE_MIRROR && known.detail;
    uint32_t index = 0;
    for (const KnownObject *other = graph->objects; index < graph->object_count; index++, other++) {
        if (is_mirror ? other->class == known.class && other->detail == known.detail : other->object == known.object)
            break;
    }
    if (index == MAX_RECORDS)
        graph_fail(graph, "too many constants");
    if (index == graph->object_count)
        *POOL_APPEND(&graph->pool, graph->objects, graph->object_count) = known;
    return constant_of(graph, KIND_REF, index + 1);
}

static Node *embed(Graph *graph, Ref object, EmbeddedObject record)
{
    CHECK(!graph->is_detached);
    if (!object)
        return constant_null(graph);
    return embed_known(graph, (KnownObject){record, object, object_class(object), code_shape_detail(object), 0});
}

static EmbeddedObject record_of_global(const Ref *global)
{
    return (EmbeddedObject){.global = metadata_id(global), .source = metadata_id(global), .parent = NO_PARENT};
}

Node *constant_in_global(Graph *graph, const Ref *global)
{
    if (!graph->code->is_saved)
        return embed(graph, *global, record_of_global(global));
    Node *constant = embed(graph, *global, (EmbeddedObject){.parent = FOUND_BY_ASSUMPTION});
    if (*global)
        constant_global(graph, constant);
    return constant;
}

Node *constant_mirror(Graph *graph, Class *class)
{
    assume_loaded(graph, class);
    if (graph->is_detached)
        return embed_known(graph, (KnownObject){.record = record_of_global(class->mirror),
                                                .class = core_class(CORE_CLASS),
                                                .detail = metadata_id(class)});
    if (graph->code->is_saved)
        assume_source(graph, ASSUME_MIRROR, class, 0, class->mirror);
    return constant_in_global(graph, class->mirror);
}

Node *constant_in_object(Graph *graph, const Node *object, uint32_t offset, BasicType type)
{
    uint16_t parent = (uint16_t)(object->value - 1);
    Value value = variable_read(object_address(constant_object(graph, object)) + offset, type);
    Node *constant = type == TYPE_REFERENCE
                         ? embed(graph, value.ref, (EmbeddedObject){.source = offset, .parent = parent})
                         : constant_of(graph, kind_of_type(type), value.j);
    if (type == TYPE_REFERENCE && value.ref && snapshot_is_used())
        constant_global(graph, constant); /* For jit_prepare_for_snapshot. */
    Assumption *assumption = assume(graph, ASSUME_VALUE, parent, offset);
    if (assumption) {
        assumption->type = type;
        assumption->value = (uint64_t)constant->value;
    }
    if (assumption && type == TYPE_REFERENCE)
        assume_shape(graph, constant);
    return constant;
}

Ref constant_object(const Graph *graph, const Node *constant)
{
    CHECK(!graph->is_detached);
    return constant->value ? graph->objects[constant->value - 1].object : 0;
}

uint32_t constant_detail(const Graph *graph, const Node *constant)
{
    return graph->objects[constant->value - 1].detail;
}

uint32_t constant_global(Graph *graph, const Node *constant)
{
    KnownObject *known = &graph->objects[constant->value - 1];
    if (!known->record.global)
        known->record.global = graph->is_detached ? known->stand_by : weak_global_for(known->object);
    return known->record.global;
}

void constants_detach(Graph *graph)
{
    for (KnownObject *known = graph->objects; known < graph->objects + graph->object_count; known++)
        known->stand_by = known->record.global ? 0 : weak_global_for(known->object);
    graph->is_detached = true;
}

static bool still_holds(const Graph *graph, const Assumption *assumption)
{
    if (assumption->kind == ASSUME_INITIALIZED)
        return class_at(assumption->subject)->state == CLASS_INITIALIZED;
    if (assumption->kind == ASSUME_NOT_OVERRIDDEN)
        return !method_at(assumption->subject)->overridden;
    if (assumption->kind != ASSUME_VALUE) /* A call site's target is such a value too. */
        return true;
    Value value = variable_read(object_address(graph->objects[assumption->object].object) + assumption->subject,
                                assumption->type);
    if (assumption->type == TYPE_REFERENCE)
        return value.ref == (assumption->value ? graph->objects[assumption->value - 1].object : 0);
    return (type_slots(assumption->type) == 2 ? value.j : value.i) == (int64_t)assumption->value;
}

bool constants_attach(Graph *graph, bool is_wanted)
{
    bool holds = is_wanted;
    graph->is_detached = false;
    for (KnownObject *known = graph->objects; known < graph->objects + graph->object_count; known++) {
        known->object = *(const Ref *)metadata_at(known->record.global ? known->record.global : known->stand_by);
        holds &= known->object != 0;
        if (!known->record.global)
            global_free(globals_weak(), metadata_at(known->stand_by));
    }
    for (Assumption *fact = graph->assumptions; holds && fact < graph->assumptions + graph->assumption_count; fact++) {
        if (fact->kind == ASSUME_LOADED && !fact->value)
            fact->value = weak_global_for(*class_at(fact->subject)->mirror);
        holds = still_holds(graph, fact);
    }
    return holds;
}

void constants_hand_over(Graph *graph)
{
    CompiledMethod *code = graph->code;
    code->object_count = (uint16_t)graph->object_count;
    code->assumption_count = (uint16_t)graph->assumption_count;
    if (graph->object_count)
        code->objects = memory_allocate(ARENA_METADATA, graph->object_count * sizeof *code->objects);
    for (uint32_t i = 0; i < graph->object_count; i++)
        code->objects[i] = graph->objects[i].record;
    size_t size = graph->assumption_count * sizeof *code->assumptions;
    if (size)
        code->assumptions = memcpy(memory_allocate(ARENA_METADATA, size), graph->assumptions, size);
}

#include "worker/jit/saved.h"

#include "worker/interp/arithmetic.h"
#include "worker/interp/script.h"
#include "worker/link/resolve.h"
#include "worker/link/rewind.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/throw.h"

#include <stdlib.h>

typedef enum { HOLDS, MAY_HOLD_LATER, IS_BROKEN } Standing;

typedef struct {
    Thread *thread;
    Ref *objects; /* By the code's numbering; null until an assumption has led to it. */
} Trial;

typedef Standing (*Check)(const Trial *trial, const Assumption *assumption);

static CompiledMethod **link_to(const Method *method, int32_t loop_bci)
{
    CompiledMethod **link = &method->script->saved;
    while (*link && (*link)->loop_bci != loop_bci)
        link = &(*link)->sibling;
    return link;
}

CompiledMethod *saved_code_of(const Method *method, int32_t loop_bci)
{
    return *link_to(method, loop_bci);
}

static void stop_waiting(const Method *method, int32_t loop_bci)
{
    CompiledMethod **link = link_to(method, loop_bci);
    if (*link)
        *link = (*link)->sibling;
}

void saved_add(CompiledMethod *code)
{
    stop_waiting(code->method, code->loop_bci);
    code->sibling = code->method->script->saved;
    code->method->script->saved = code;
}

static Standing later_unless(bool holds)
{
    return holds ? HOLDS : MAY_HOLD_LATER;
}

static Standing broken_unless(bool holds)
{
    return holds ? HOLDS : IS_BROKEN;
}

static Standing check_class(const Trial *trial, const Assumption *assumption)
{
    switch (assumption->kind) {
    case ASSUME_LOADED: return later_unless(!class_is_dormant(class_at(assumption->subject)));
    case ASSUME_INITIALIZED: return later_unless(class_at(assumption->subject)->state == CLASS_INITIALIZED);
    case ASSUME_NOT_OVERRIDDEN: return broken_unless(!method_at(assumption->subject)->overridden);
    default: return HOLDS;
    }
}

/* The id of what a class, field or method entry resolves to. */
static uint32_t resolve(Thread *thread, Class *from, uint16_t index)
{
    switch (from->file->tags[index]) {
    case CONSTANT_CLASS: return metadata_id(link_class(thread, from, index));
    case CONSTANT_FIELDREF: return metadata_id(link_field_entry(thread, from, index));
    default: return metadata_id(link_method_entry(thread, from, index));
    }
}

static Standing check_entry(Thread *thread, Class *from, const Assumption *assumption)
{
    uint16_t index = assumption->object;
    bool is_class = from->file->tags[index] == CONSTANT_CLASS;
    if (!link_class_is_at_hand(from, is_class ? index : from->file->constants[index].first))
        return MAY_HOLD_LATER;
    return broken_unless(resolve(thread, from, index) == assumption->value);
}

static Standing check_link(const Trial *trial, const Assumption *assumption)
{
    if (assumption->kind != ASSUME_RESOLVED && assumption->kind != ASSUME_CONSTANT)
        return HOLDS;
    Thread *thread = trial->thread;
    Class *from = class_at(assumption->subject);
    if (class_is_dormant(from))
        return MAY_HOLD_LATER;
    Ref mirror = *from->mirror;
    ROOT(thread, mirror);
    Standing standing = HOLDS;
    if (assumption->kind == ASSUME_RESOLVED)
        standing = check_entry(thread, from, assumption);
    else if (from->file->tags[assumption->value] == CONSTANT_STRING)
        standing = later_unless(link_constant(thread, from, (uint16_t)assumption->value, &(Value){0}, &(BasicType){0}));
    /* The instruction fails again, at the proper time, if it ever runs. */
    exception_take(thread);
    return standing;
}

/* `number` is one more than the object's index, or zero for null. Every way to one object must lead to the same. */
static Standing find_object(const Trial *trial, uint64_t number, Ref object)
{
    if (!number || !object)
        return number ? MAY_HOLD_LATER : broken_unless(!object);
    Ref *known = &trial->objects[number - 1];
    *known = *known ? *known : object;
    return broken_unless(*known == object);
}

static Standing check_appendix(const Trial *trial, const Assumption *assumption)
{
    LinkedCall call;
    if (!script_linked_call(method_at(assumption->subject)->script, (uint32_t)assumption->value, &call))
        return MAY_HOLD_LATER;
    if (metadata_id(call.target) != assumption->value >> 32)
        return IS_BROKEN;
    return find_object(trial, assumption->object, call.appendix ? *call.appendix : 0);
}

/* A variable that still has its default value may yet be given the one that was folded. */
static Standing check_value(const Trial *trial, const Assumption *assumption)
{
    Ref holder = trial->objects[assumption->object];
    CHECK(holder);
    Value value = variable_read(object_address(holder) + assumption->subject, assumption->type);
    if (assumption->type == TYPE_REFERENCE)
        return find_object(trial, assumption->value, value.ref);
    if ((type_slots(assumption->type) == 2 ? value.j : value.i) == (int64_t)assumption->value)
        return HOLDS;
    return value.bits ? IS_BROKEN : MAY_HOLD_LATER;
}

/* Assumptions stand in the order of their making, so an object has been found, and its shape checked, before any of
 * its variables is read. */
static Standing check_object(const Trial *trial, const Assumption *assumption)
{
    switch (assumption->kind) {
    case ASSUME_MIRROR: return find_object(trial, assumption->object, *class_at(assumption->subject)->mirror);
    case ASSUME_CONSTANT: {
        const Ref *global = linked_constant(class_at(assumption->subject), (uint16_t)assumption->value);
        return global ? find_object(trial, assumption->object, *global) : MAY_HOLD_LATER;
    }
    case ASSUME_ADAPTER: return check_appendix(trial, assumption);
    case ASSUME_VALUE: return check_value(trial, assumption);
    case ASSUME_SHAPE: {
        Ref object = trial->objects[assumption->object];
        return broken_unless(object_header(object)->class == assumption->subject &&
                             code_shape_detail(object) == assumption->value);
    }
    default: return HOLDS;
    }
}

static Standing check_all(const Trial *trial, const CompiledMethod *code, Check check)
{
    Standing standing = HOLDS;
    for (size_t i = 0; i < code->assumption_count && standing == HOLDS; i++)
        standing = check(trial, &code->assumptions[i]);
    return standing;
}

static int by_reference(const void *left, const void *right)
{
    return (*(const Ref *)left > *(const Ref *)right) - (*(const Ref *)left < *(const Ref *)right);
}

/* The compiler took different constants for different objects. */
static bool are_distinct(Ref *objects, size_t count)
{
    qsort(objects, count, sizeof *objects, by_reference);
    CHECK(!count || objects[0]);
    for (size_t i = 1; i < count; i++) {
        if (objects[i] == objects[i - 1])
            return false;
    }
    return true;
}

static void fill_globals(const CompiledMethod *code, const Ref *objects)
{
    for (size_t i = 0; i < code->object_count; i++) {
        if (code->objects[i].global)
            global_set(metadata_at(code->objects[i].global), objects[i]);
    }
    for (const Assumption *fact = code->assumptions; fact < code->assumptions + code->assumption_count; fact++) {
        if (fact->kind == ASSUME_LOADED)
            global_set(metadata_at((uint32_t)fact->value), *class_at(fact->subject)->mirror);
    }
}

SavedResult saved_try_install(Thread *thread, CompiledMethod *code)
{
    /* Only check_link can collect or load classes, so what it could undo is checked again after it. */
    static const Check checks[] = {check_class, check_link, check_class, check_object};
    size_t size = code->object_count * sizeof(Ref);
    Trial trial = {thread, memory_allocate(ARENA_SCRATCH, size)};
    Standing standing = HOLDS;
    for (size_t i = 0; i < COUNT_OF(checks) && standing == HOLDS; i++)
        standing = check_all(&trial, code, checks[i]);
    if ((code->needs_one_carrier && carriers_are_several()) || (!code->has_snapshot_barrier && snapshot_has_begun()))
        standing = IS_BROKEN;
    if (standing == HOLDS) {
        fill_globals(code, trial.objects);
        standing = broken_unless(are_distinct(trial.objects, code->object_count));
    }
    memory_free(ARENA_SCRATCH, trial.objects, size);
    if (standing == MAY_HOLD_LATER)
        return SAVED_NOT_YET;
    stop_waiting(code->method, code->loop_bci);
    if (standing == IS_BROKEN)
        return SAVED_DROPPED;
    code_install(code);
    return SAVED_INSTALLED;
}

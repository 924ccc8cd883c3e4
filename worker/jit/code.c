#include "worker/jit/code.h"

#include "worker/host/host.h"
#include "worker/interp/script.h"
#include "worker/jit/background.h"
#include "worker/jit/jit.h"
#include "worker/jit/stubs.h"
#include "worker/jit/tiering.h"
#include "worker/memory/ledger.h"
#include "worker/runtime/carriers.h"

#include <sys/mman.h>

/* The unit of allocation in the code arena, and of the map from addresses to code. */
enum { SEGMENT_SIZE = 128 };

typedef struct FreeRange {
    struct FreeRange *next; /* By address. */
    uint32_t start;
    uint32_t size;
} FreeRange;

typedef struct {
    CompiledMethod *all;
    FreeRange *free_ranges;
    uint32_t *owners; /* A metadata id for each segment. */
    uint32_t owner_capacity;
    uint32_t top;
    uint32_t sealed;
    uint32_t epoch;
    uint32_t created;
    uint32_t free_budgets; /* The id of the first, which holds that of the next. */
} CodeArena;

MODULE_STATE(CodeArena, arena, STATE_CODE);

uint32_t code_newest_number(void)
{
    return arena->created;
}

uint32_t code_epoch(void)
{
    return arena->epoch;
}

static bool grow(uint32_t size)
{
    if (arena->top + size > host_code_size() || !ledger_try_charge(ACCOUNT_CODE, size))
        return false;
    arena->top += size;
    uint32_t segments = arena->top / SEGMENT_SIZE;
    if (segments > arena->owner_capacity) {
        carriers_stop(); /* They call code_at. */
        arena->owners = memory_resize(ARENA_METADATA, arena->owners, arena->owner_capacity * sizeof(uint32_t),
                                      2 * segments * sizeof(uint32_t));
        arena->owner_capacity = 2 * segments;
    }
    return true;
}

/* Below this lie the stubs and the code of the image. */
static uint32_t first_writable(void)
{
    return (uint32_t)MAX(MAX(STUB_COUNT * STUB_SIZE, host_image_code_size()), arena->sealed);
}

/* Returns zero, which the stubs occupy, if there is no room. */
static uint32_t take_range(uint32_t size)
{
    for (FreeRange **link = &arena->free_ranges; *link; link = &(*link)->next) {
        FreeRange *range = *link;
        if (range->size < size)
            continue;
        uint32_t start = range->start;
        range->start += size;
        range->size -= size;
        if (!range->size) {
            *link = range->next;
            memory_free(ARENA_METADATA, range, sizeof *range);
        }
        return start;
    }
    if (!arena->top) {
        if (!grow(STUB_COUNT * STUB_SIZE))
            return 0;
        stubs_generate();
        /* A job that cannot start from its image has the image's code mapped all the same, with these same stubs. */
        if (!grow(first_writable() - arena->top))
            return 0;
    }
    return grow(size) ? arena->top - size : 0;
}

static void set_owner(const CompiledMethod *code, const CompiledMethod *owner)
{
    for (uint32_t offset = 0; offset < code->size; offset += SEGMENT_SIZE)
        arena->owners[(code->start + offset) / SEGMENT_SIZE] = metadata_id(owner);
}

/* Makes the free list anew from the segments that have no owner. */
static void gather_free_ranges(void)
{
    while (arena->free_ranges) {
        FreeRange *range = arena->free_ranges;
        arena->free_ranges = range->next;
        memory_free(ARENA_METADATA, range, sizeof *range);
    }
    for (uint32_t start = arena->top; start > first_writable();) {
        start -= SEGMENT_SIZE;
        if (arena->owners[start / SEGMENT_SIZE])
            continue;
        FreeRange *range = arena->free_ranges;
        if (!range || range->start != start + SEGMENT_SIZE) {
            range = memory_allocate(ARENA_METADATA, sizeof *range);
            range->next = arena->free_ranges;
            arena->free_ranges = range;
        }
        range->start = start;
        range->size += SEGMENT_SIZE;
    }
}

static void free_budget(int32_t *budget)
{
    *budget = (int32_t)arena->free_budgets;
    arena->free_budgets = metadata_id(budget);
}

/* Budgets are all that running code writes. They lie together, so that a run from an image copies few pages. */
static int32_t *new_budget(void)
{
    if (!arena->free_budgets) {
        int32_t *page = memory_allocate(ARENA_METADATA, PAGE_BYTES);
        for (size_t index = PAGE_BYTES / sizeof *page; index--;)
            free_budget(page + index);
    }
    int32_t *budget = metadata_at(arena->free_budgets);
    arena->free_budgets = (uint32_t)*budget;
    *budget = 0;
    return budget;
}

CompiledMethod *code_create(Method *method, Tier tier, int32_t loop_bci)
{
    CompiledMethod *code = memory_allocate(ARENA_METADATA, sizeof *code);
    *code = (CompiledMethod){
        .method = method, .tier = tier, .loop_bci = loop_bci, .number = ++arena->created, .budget = new_budget()};
    code->has_snapshot_barrier = snapshot_is_used();
    return code;
}

bool code_reserve(CompiledMethod *code, size_t size)
{
    /* A return address just past the last instruction must still lie inside. */
    uint32_t rounded = (uint32_t)align_up(size + 1, SEGMENT_SIZE);
    code->start = take_range(rounded);
    if (!code->start)
        return false;
    code->size = (uint32_t)size + 1;
    set_owner(code, code);
    return true;
}

void code_discard(CompiledMethod *code)
{
    set_owner(code, NULL);
    for (const EmbeddedObject *object = code->objects; object < code->objects + code->object_count; object++) {
        if (object->parent != NO_PARENT && object->global)
            global_free(globals_weak(), metadata_at(object->global));
    }
    for (size_t i = 0; i < code->assumption_count; i++) {
        if (code->assumptions[i].kind == ASSUME_LOADED && code->assumptions[i].value)
            global_free(globals_weak(), metadata_at((uint32_t)code->assumptions[i].value));
    }
    free_budget(code->budget);
    memory_free(ARENA_METADATA, code->sites, code->site_count * sizeof *code->sites);
    memory_free(ARENA_METADATA, code->debug, code->debug_size);
    memory_free(ARENA_METADATA, code->objects, code->object_count * sizeof *code->objects);
    memory_free(ARENA_METADATA, code->assumptions, code->assumption_count * sizeof *code->assumptions);
    memory_free(ARENA_METADATA, code, sizeof *code);
}

CompiledMethod *code_of(const Method *method, int32_t loop_bci)
{
    CompiledMethod *code = method->script->compiled;
    while (code && code->loop_bci != loop_bci)
        code = code->sibling;
    return code;
}

static void activate(CompiledMethod *code)
{
    Method *method = code->method;
    CompiledMethod *previous = code_of(method, code->loop_bci);
    if (previous)
        code_retire(previous, "replaced");
    code->state = CODE_ACTIVE;
    code->sibling = method->script->compiled;
    method->script->compiled = code;
    for (size_t i = 0; i < code->assumption_count; i++) {
        if (code->assumptions[i].kind == ASSUME_NOT_OVERRIDDEN)
            method_at(code->assumptions[i].subject)->assumed_leaf = true;
    }
    if (code->loop_bci == NO_LOOP)
        method->entry = code_address(code);
}

void code_install(CompiledMethod *code)
{
    activate(code);
    code->next = arena->all;
    arena->all = code;
}

void code_retire(CompiledMethod *code, const char *reason)
{
    if (code->state != CODE_ACTIVE)
        return;
    code->state = CODE_RETIRED;
    CompiledMethod **link = &code->method->script->compiled;
    while (*link != code)
        link = &(*link)->sibling;
    *link = code->sibling;
    if (code->loop_bci == NO_LOOP)
        code->method->entry = stub_address(STUB_INTERPRETER_ENTRY);
    tiering_code_retired(code, reason);
}

CompiledMethod *code_at(uintptr_t address)
{
    if (address - CODE_BASE >= arena->top)
        return NULL;
    uint32_t owner = arena->owners[(address - CODE_BASE) / SEGMENT_SIZE];
    return owner ? metadata_at(owner) : NULL;
}

const CodeSite *code_site_at(const CompiledMethod *code, uintptr_t address)
{
    uint32_t offset = (uint32_t)(address - code_address(code));
    const CodeSite *first = code->sites;
    for (uint32_t count = code->site_count; count > 1; count -= count / 2)
        first += first[count / 2].offset <= offset ? count / 2 : 0;
    return code->site_count && first->offset == offset ? first : NULL;
}

static Ref embedded_object(const CompiledMethod *code, size_t index)
{
    return *(const Ref *)metadata_at(code->objects[index].global);
}

static void invalidate(CompiledMethod *code, const char *reason)
{
    carriers_stop();
    code_retire(code, reason);
    code->state = CODE_INVALID;
    arena->epoch++;
}

void code_invalidate_all(const char *reason)
{
    for (CompiledMethod *code = arena->all; code; code = code->next)
        invalidate(code, reason);
}

void jit_carriers_multiplied(void)
{
    for (CompiledMethod *code = arena->all; code; code = code->next) {
        if (code->needs_one_carrier && code->state != CODE_INVALID)
            invalidate(code, "several carriers");
    }
}

/* Code with the barrier has a global for each object. */
static bool has_stale_constant(const CompiledMethod *code)
{
    for (size_t i = 0; i < code->object_count; i++) {
        const EmbeddedObject *object = &code->objects[i];
        if (object->parent == NO_PARENT || object->parent == FOUND_BY_ASSUMPTION)
            continue;
        Ref parent = embedded_object(code, object->parent);
        if (!parent || object_load(parent, object->source) != embedded_object(code, i))
            return true;
    }
    return false;
}

void jit_prepare_for_snapshot(void)
{
    for (CompiledMethod *code = arena->all; code; code = code->next) {
        if (!code->has_snapshot_barrier && code->state != CODE_INVALID)
            invalidate(code, "no snapshot barrier");
        else if (code->state == CODE_ACTIVE && has_stale_constant(code))
            code_retire(code, "constant replaced");
    }
}

static void invalidate_dependents(AssumptionKind kind, uint32_t subject, const char *reason)
{
    for (CompiledMethod *code = arena->all; code; code = code->next) {
        for (size_t i = 0; i < code->assumption_count && code->state != CODE_INVALID; i++) {
            const Assumption *assumption = &code->assumptions[i];
            if (assumption->kind != kind ||
                subject != (kind == ASSUME_TARGET ? embedded_object(code, assumption->object) : assumption->subject))
                continue;
            invalidate(code, reason);
        }
    }
}

void jit_method_overridden(Method *method)
{
    method->assumed_leaf = false;
    invalidate_dependents(ASSUME_NOT_OVERRIDDEN, metadata_id(method), "method overridden");
}

void jit_call_site_changed(Ref call_site)
{
    invalidate_dependents(ASSUME_TARGET, call_site, "call site changed");
}

/* An object that the code only read from while it was compiled has no global, and is found through its parent. */
static Ref find_embedded(const CompiledMethod *code, size_t index)
{
    const EmbeddedObject *object = &code->objects[index];
    if (object->global)
        return embedded_object(code, index);
    Ref parent = find_embedded(code, object->parent);
    return parent ? object_load(parent, object->source) : 0;
}

static bool has_folded(const CompiledMethod *code, const Field *field)
{
    for (const Assumption *fact = code->assumptions; fact < code->assumptions + code->assumption_count; fact++) {
        if (fact->kind != ASSUME_VALUE || fact->subject != field->offset)
            continue;
        Ref holder = find_embedded(code, fact->object);
        if (field->access & ACC_STATIC ? holder == *field->owner->mirror : object_is_instance(holder, field->owner))
            return true;
    }
    return false;
}

static void invalidate_folders(const Field *field)
{
    for (CompiledMethod *code = arena->all; code; code = code->next) {
        if (code->state != CODE_INVALID && has_folded(code, field))
            invalidate(code, "constant changed");
    }
}

void jit_class_uninitialized(Class *class)
{
    invalidate_dependents(ASSUME_INITIALIZED, metadata_id(class), "class uninitialized");
    for (Field *field = class->fields; field < class->fields + class->field_count; field++) {
        if (field->access & ACC_STATIC)
            invalidate_folders(field);
    }
}

void jit_field_varies(Field *field)
{
    field->varies = true;
    invalidate_folders(field);
}

/* Calls `visit` with a copy of each of the code's weak references. */
static void visit_weak_references(const CompiledMethod *code, RefVisitor visit, void *context)
{
    for (size_t i = 0; i < code->object_count; i++) {
        if (code->objects[i].parent != NO_PARENT && code->objects[i].global)
            visit(&(Ref){embedded_object(code, i)}, context);
    }
    for (size_t i = 0; i < code->assumption_count; i++) {
        if (code->assumptions[i].kind == ASSUME_LOADED)
            visit(&(Ref){*(const Ref *)metadata_at((uint32_t)code->assumptions[i].value)}, context);
    }
}

void code_keep_alive(CompiledMethod *code, RefVisitor visit, void *context)
{
    if (!code->on_stack)
        visit_weak_references(code, visit, context);
    code->on_stack = true;
}

void jit_forget_frames(void)
{
    for (CompiledMethod *code = arena->all; code; code = code->next) {
        if (code->on_stack)
            code->on_stack = false;
    }
}

static void note_cleared(Ref *slot, void *any_cleared)
{
    *(bool *)any_cleared |= !*slot;
}

static bool any_group_is_dead(void)
{
    const ClassGroup *group = class_groups();
    while (group && (group->permanent || group->marked))
        group = group->next;
    return group;
}

void jit_forget_dead(void)
{
    if (any_group_is_dead()) {
        background_cancel();
        scripts_forget_dead();
    }
    bool freed = false;
    for (CompiledMethod **link = &arena->all; *link;) {
        CompiledMethod *code = *link;
        bool any_cleared = false;
        visit_weak_references(code, note_cleared, &any_cleared);
        if (any_cleared)
            code_retire(code, "unloaded");
        if (code->state == CODE_ACTIVE || code->state == CODE_SET_ASIDE || code->on_stack) {
            code->on_stack = false;
            link = &code->next;
            continue;
        }
        *link = code->next;
        code_discard(code);
        freed = true;
    }
    if (freed)
        gather_free_ranges();
}

uint32_t code_shape_detail(Ref object)
{
    const Class *class = object_class(object);
    if (class_is_array(class))
        return (uint32_t)array_length(object);
    return class->shape == SHAPE_MIRROR ? metadata_id(mirror_class(object)) : 0;
}

const CompiledMethod *code_first(void)
{
    return arena->all;
}

void code_set_aside(void)
{
    for (CompiledMethod *code = arena->all; code; code = code->next) {
        if (code->state != CODE_ACTIVE)
            continue;
        code_retire(code, "training");
        code->state = CODE_SET_ASIDE;
    }
}

void code_rewind(uint32_t calls)
{
    for (CompiledMethod **link = &arena->all; *link;) {
        CompiledMethod *code = *link;
        const Script *script = code->method->script;
        if (code->state == CODE_SET_ASIDE && script->calls < calls && !script->warm_at) {
            activate(code);
            link = &code->next;
            continue;
        }
        code_retire(code, "making an image");
        *link = code->next;
        code_discard(code);
    }
}

void code_close_gaps(void)
{
    arena->free_ranges = NULL;
}

size_t code_seal(void)
{
    code_close_gaps();
    CHECK(!arena->top || grow((uint32_t)align_up(arena->top, PAGE_BYTES) - arena->top));
    return arena->sealed = arena->top;
}

bool code_has_unsealed(void)
{
    return arena->top > arena->sealed;
}

void code_discard_unsealed(void)
{
    size_t first = MAX(arena->sealed, host_image_code_size());
    if (arena->top > first)
        CHECK(madvise(code_writable(CODE_BASE + first), align_up(arena->top, PAGE_BYTES) - first, MADV_REMOVE) == 0);
}

/* The VM keeps no log for this: what a call has changed shows in comparison with the mark. */
#include "worker/image/hints/format.h"
#include "worker/image/hints/hints.h"
#include "worker/image/reset.h"
#include "worker/jit/code.h"

#define DIFFERS(variable) reset_differs(&(variable), sizeof(variable))

typedef struct {
    Buffer *out;
    size_t most;
    SampleHint counts;
    bool wants_code;
} Gatherer;

static bool is_new(const Class *class)
{
    return DIFFERS(class->name);
}

/* The name of a class that a call has defined by itself could be its data. */
static bool may_name(const Class *class)
{
    const Class *element = class_element(class);
    if (!is_new(class) || class_is_primitive(element))
        return true;
    return !element->hidden && class_loader(element)->kind != LOADER_CUSTOM &&
           (element->trusted || element->from_class_path || !is_new(element));
}

static void add_class(Gatherer *gatherer, const Class *class)
{
    if ((!is_new(class) && !DIFFERS(class->state)) || !may_name(class) || gatherer->out->size > gatherer->most)
        return;
    ClassHint hint = {metadata_id(class), is_new(class) ? class->name->length : 0, class_loader(class)->kind,
                      class->state};
    buffer_append(gatherer->out, &hint, sizeof hint);
    buffer_append(gatherer->out, class->name->text, hint.name_length);
    gatherer->counts.class_count++;
}

static void add_classes_oldest_first(Gatherer *gatherer, const ClassGroup *group)
{
    Buffer changed = {0};
    for (const Class *class = group->classes; class; class = class->next_in_group) {
        if (is_new(class) || DIFFERS(class->state))
            buffer_append(&changed, &(ClassId){metadata_id(class)}, sizeof(ClassId));
    }
    for (size_t index = changed.size / sizeof(ClassId); index > 0; index--)
        add_class(gatherer, class_at(((const ClassId *)changed.bytes)[index - 1]));
    buffer_free(&changed);
}

/* Only its highest bit. */
static uint8_t rough(uint8_t count)
{
    return count ? (uint8_t)(1U << (31 - __builtin_clz(count))) : 0;
}

static bool add_instruction(Gatherer *gatherer, const Method *method, uint32_t bci)
{
    const Cell *cell = method->script->code + bci;
    const Site *site = script_site(method->script, bci);
    InstructionHint hint = {.bci = (uint16_t)bci,
                            .notes = cell->notes,
                            .is_linked = instruction_is_linked(method, bci),
                            .has_profile = site && site->seen.classes[0]};
    for (size_t side = 0; side < 2 && opcode_has_branch_counts(method->info->code.bytes[bci]); side++)
        hint.branch_counts[side] = rough(cell_branch(cell)->counts[side]);
    if (!hint.notes && !hint.is_linked && !hint.branch_counts[0] && !hint.branch_counts[1])
        return false;
    buffer_append(gatherer->out, &hint, sizeof hint);
    if (hint.has_profile) {
        ClassProfile seen = site->seen;
        for (size_t index = 0; index <= PROFILED_CLASSES; index++)
            seen.counts[index] = rough(seen.counts[index]);
        buffer_append(gatherer->out, &seen, sizeof seen);
    }
    return true;
}

static bool code_is_hot(const CompiledMethod *code)
{
    return DIFFERS(code->method) || DIFFERS(code->traps);
}

static Heat heat_of(const Method *method)
{
    const Script *script = method->script;
    bool is_first_run = DIFFERS(method->script);
    if (is_first_run ? script->compiled != NULL : DIFFERS(script->compiled))
        return HEAT_HOT;
    Heat heat = is_first_run || DIFFERS(script->calls) ? HEAT_INTERPRETED : HEAT_NONE;
    for (const CompiledMethod *code = script->compiled; code; code = code->sibling)
        heat = MAX(heat, code_is_hot(code) ? HEAT_HOT : DIFFERS(*code->budget) ? HEAT_QUICK : HEAT_NONE);
    return heat;
}

static bool profile_differs(const Method *method)
{
    for (uint32_t id = method->script->sites; id; id = ((const Site *)metadata_at(id))->next) {
        if (reset_differs(metadata_at(id), sizeof(Site)))
            return true;
    }
    return reset_differs(method->script->code, method->info->code.length * sizeof(Cell));
}

static void add_method(Gatherer *gatherer, const Method *method)
{
    bool has_script = method->kind == METHOD_BYTECODE && method->script;
    MethodHint hint = {.class = metadata_id(method->owner),
                       .index = (uint16_t)(method - method->owner->methods),
                       .heat = has_script ? heat_of(method) : HEAT_NONE};
    bool has_profile = has_script && profile_differs(method);
    if (!hint.heat && !has_profile && !DIFFERS(method->bound))
        return;
    size_t start = gatherer->out->size;
    buffer_append(gatherer->out, &hint, sizeof hint);
    const Code *code = &method->info->code;
    for (uint32_t bci = 0; has_profile && bci < code->length; bci += bytecode_length(code->bytes, bci))
        hint.instruction_count += add_instruction(gatherer, method, bci);
    for (const CompiledMethod *loop = hint.heat ? method->script->compiled : NULL; loop; loop = loop->sibling) {
        if (loop->loop_bci == NO_LOOP || (!code_is_hot(loop) && !DIFFERS(*loop->budget)))
            continue;
        buffer_append(gatherer->out, &(LoopHint){(uint16_t)loop->loop_bci, (uint16_t)loop->loop_locks},
                      sizeof(LoopHint));
        hint.loop_count++;
    }
    memcpy(gatherer->out->bytes + start, &hint, sizeof hint);
    gatherer->counts.method_count++;
    gatherer->wants_code |= hint.heat != HEAT_NONE;
}

static void add_methods(Gatherer *gatherer, const Class *class)
{
    if (!may_name(class))
        return;
    for (const Method *method = class->methods; method < class->methods + class->method_count; method++) {
        if (method->bound && gatherer->out->size <= gatherer->most)
            add_method(gatherer, method);
    }
}

void hints_gather(Buffer *hints, size_t most)
{
    Gatherer gatherer = {.out = hints, .most = most};
    size_t start = hints->size;
    buffer_append(hints, &gatherer.counts, sizeof gatherer.counts);
    reset_survey();
    for (const ClassGroup *group = class_groups(); group; group = group->next)
        add_classes_oldest_first(&gatherer, group);
    for (const ClassGroup *group = class_groups(); group; group = group->next) {
        for (const Class *class = group->classes; class; class = class->next_in_group)
            add_methods(&gatherer, class);
    }
    memcpy(hints->bytes + start, &gatherer.counts, sizeof gatherer.counts);
    if (!gatherer.counts.class_count && !gatherer.wants_code)
        hints->size = start;
}

#include "worker/image/code.h"

#include "worker/host/host.h"
#include "worker/interp/script.h"
#include "worker/jit/code.h"
#include "worker/jit/events.h"
#include "worker/jit/renewal.h"
#include "worker/jit/tiering.h"

#include <stdlib.h>

typedef struct {
    Method **items;
    size_t count;
    size_t capacity;
    uint32_t calls;
} Selection;

void image_visit_scripts(void (*visit)(Method *method, void *context), void *context)
{
    for (const ClassGroup *group = class_groups(); group; group = group->next) {
        for (const Class *class = group->classes; class; class = class->next_in_group) {
            for (Method *method = class->methods; method < class->methods + class->method_count; method++) {
                if (method->kind == METHOD_BYTECODE && method->script)
                    visit(method, context);
            }
        }
    }
}

void image_keep_all_classes(void)
{
    for (ClassGroup *group = class_groups(); group; group = group->next)
        group->permanent = true;
}

static void restart(Method *method, void *context)
{
    tiering_restart(method);
}

static void disown(Method *method, void *context)
{
    renewal_disown(method);
}

static void count(Method *method, void *total)
{
    ++*(size_t *)total;
}

static void select_if_warm(Method *method, void *context)
{
    Selection *selection = context;
    const Script *script = method->script;
    if ((script->calls >= selection->calls || script->compiled || script->saved) &&
        method->info->member.name != SYMBOL("<clinit>"))
        selection->items[selection->count++] = method;
}

static int by_script(const void *left, const void *right)
{
    uintptr_t first = (uintptr_t)(*(Method *const *)left)->script;
    uintptr_t second = (uintptr_t)(*(Method *const *)right)->script;
    return (first > second) - (first < second);
}

static Selection select_warm(uint32_t calls)
{
    image_keep_all_classes();
    Selection selection = {.calls = calls};
    image_visit_scripts(count, &selection.capacity);
    selection.items = memory_allocate(ARENA_SCRATCH, selection.capacity * sizeof(Method *));
    image_visit_scripts(select_if_warm, &selection);
    return selection;
}

static void compile_and_free(Thread *thread, Selection selection)
{
    /* Scripts lie in the order of their first calls. So then do the counters that the code writes. */
    qsort(selection.items, selection.count, sizeof(Method *), by_script);
    for (size_t index = 0; index < selection.count; index++)
        tiering_compile_for_image(thread, selection.items[index]);
    memory_free(ARENA_SCRATCH, selection.items, selection.capacity * sizeof(Method *));
}

void image_compile(Thread *thread, uint32_t calls)
{
    Selection selection = select_warm(calls);
    code_invalidate_all("making an image");
    heap_collect_fully(thread, CAUSE_SYSTEM_GC);
    image_restart_tiering();
    compile_and_free(thread, selection);
    image_visit_scripts(disown, NULL);
    image_restart_tiering();
}

void image_compile_warm(Thread *thread, uint32_t calls)
{
    compile_and_free(thread, select_warm(calls));
}

void image_restart_tiering(void)
{
    image_visit_scripts(restart, NULL);
}

static void save_if_once_hot(Method *method, void *context)
{
    if (method->script->warm_at && !method->script->compiled)
        tiering_save(method, NO_LOOP, 0);
}

void image_save_code(uint32_t calls)
{
    code_close_gaps();
    for (const CompiledMethod *code = code_first(); code; code = code->next) {
        if (code->state == CODE_ACTIVE)
            tiering_save(code->method, code->loop_bci, code->loop_locks);
    }
    image_visit_scripts(save_if_once_hot, NULL);
    code_rewind(calls);
}

static void round_up(Method *method, void *context)
{
    tiering_round_up(method);
}

void image_compile_nearly_due(void)
{
    image_visit_scripts(round_up, NULL);
}

static void name_code(Method *method, void *context)
{
    for (const CompiledMethod *code = method->script->compiled; code; code = code->sibling)
        events_name_code(code);
}

void image_restore_code(void)
{
    if (host_job()->options.perf_map)
        image_visit_scripts(name_code, NULL);
    if (tiering_resume())
        return;
    code_invalidate_all("other options than the image's");
    if (!host_job()->options.interpret_only)
        image_restart_tiering();
}

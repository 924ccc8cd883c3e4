#include "worker/image/code.h"

#include "worker/host/host.h"
#include "worker/interp/script.h"
#include "worker/jit/code.h"
#include "worker/jit/tiering.h"

#include <stdlib.h>

typedef struct {
    Method **items;
    size_t count;
    uint32_t calls;
} Selection;

static void visit_scripts(void (*visit)(Method *method, void *context), void *context)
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

static void restart(Method *method, void *context)
{
    tiering_restart(method->script);
}

static void count(Method *method, void *total)
{
    ++*(size_t *)total;
}

static void select_if_warm(Method *method, void *context)
{
    Selection *selection = context;
    if (method->script->calls >= selection->calls || method->script->compiled)
        selection->items[selection->count++] = method;
}

static int by_script(const void *left, const void *right)
{
    uintptr_t first = (uintptr_t)(*(Method *const *)left)->script;
    uintptr_t second = (uintptr_t)(*(Method *const *)right)->script;
    return (first > second) - (first < second);
}

void image_compile(Thread *thread, uint32_t calls)
{
    /* After this, no class is left that the next collection could unload from under the selection. */
    for (ClassGroup *group = class_groups(); group; group = group->next)
        group->permanent = true;
    size_t total = 0;
    visit_scripts(count, &total);
    Selection selection = {.items = memory_allocate(ARENA_SCRATCH, total * sizeof(Method *)), .calls = calls};
    visit_scripts(select_if_warm, &selection);
    code_invalidate_all("making an image");
    heap_collect_fully(thread, CAUSE_SYSTEM_GC);
    visit_scripts(restart, NULL);

    /* Scripts lie in the order of their first calls. So then do the counters that the code writes. */
    qsort(selection.items, selection.count, sizeof(Method *), by_script);
    for (size_t index = 0; index < selection.count; index++)
        tiering_compile_for_image(thread, selection.items[index]);
    memory_free(ARENA_SCRATCH, selection.items, total * sizeof(Method *));
}

static void name_code(Method *method, void *context)
{
    for (const CompiledMethod *code = method->script->compiled; code; code = code->sibling)
        tiering_name_code(code);
}

void image_restore_code(void)
{
    if (host_job()->options.perf_map)
        visit_scripts(name_code, NULL);
    if (tiering_resume())
        return;
    code_invalidate_all("other options than the image's");
    if (!host_job()->options.interpret_only)
        visit_scripts(restart, NULL);
}

#include "worker/gc/trace.h"

#include "worker/gc/references.h"
#include "worker/runtime/stack.h"

static void *metadata_field(Ref object, uint32_t offset)
{
    uint32_t id = OBJECT_FIELD(uint32_t, object, offset);
    return id ? metadata_at(id) : NULL;
}

static uint32_t class_offset(void)
{
    return FIELD_OFFSET("java/lang/Class", "vmclass");
}

static uint32_t words_offset(void)
{
    return FIELD_OFFSET("java/lang/Class", "vmwords");
}

static uint32_t group_offset(void)
{
    return FIELD_OFFSET("java/lang/ClassLoader", "vmgroup");
}

static uint32_t referent_offset(void)
{
    return REFERENCE_FIELD("referent");
}

void trace_prepare(void)
{
    CHECK(class_offset() && words_offset() && group_offset() && referent_offset());
}

Class *trace_mirrored_class(Ref mirror)
{
    return metadata_field(mirror, class_offset());
}

uint32_t *trace_mirror_words(Ref mirror)
{
    return &OBJECT_FIELD(uint32_t, mirror, words_offset());
}

ClassGroup *trace_loader_group(Ref loader)
{
    return metadata_field(loader, group_offset());
}

Ref *trace_referent(Ref reference)
{
    return &OBJECT_FIELD(Ref, reference, referent_offset());
}

void trace_thread_roots(RefVisitor visit, void *context)
{
    for (Thread *thread = thread_first(); thread; thread = thread_next(thread)) {
        thread_visit_references(thread, visit, context);
        stack_visit_references(thread, true, visit, context);
    }
    visit(references_pending(), context);
}

void trace_all_globals(RefVisitor visit, void *context)
{
    globals_visit(globals_strong(), visit, context);
    globals_visit(globals_weak(), visit, context);
    for (ClassGroup *group = class_groups(); group; group = group->next)
        globals_visit(&group->globals, visit, context);
}

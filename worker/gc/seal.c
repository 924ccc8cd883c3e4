#include "worker/gc/seal.h"

#include "worker/gc/references.h"
#include "worker/gc/spaces.h"
#include "worker/link/link.h"

/* A card is scanned object by object, so it must not end in the gap before the next space. */
static void fill_last_card(void)
{
    while (OLD_SPACE->top % BLOCK_WORDS)
        object_header(space_take(OLD_SPACE, 1))->class = metadata_id(core_class(CORE_OBJECT));
}

void heap_seal(void)
{
    CHECK(spaces_used() == space_used(OLD_SPACE));
    references_rewind_clock();
    fill_last_card();
    for (ClassGroup *group = class_groups(); group; group = group->next) {
        group->permanent = true;
        globals_close(&group->globals);
    }
    globals_seal();

    /* `end` keeps, for the visit, where the objects of an earlier image stop. */
    Ref start = IMAGE_SPACE->start ? IMAGE_SPACE->start : OLD_SPACE->start;
    Ref earlier_top = MAX(IMAGE_SPACE->top, start);
    Ref top = space_used(OLD_SPACE) ? OLD_SPACE->top : earlier_top;
    *IMAGE_SPACE = (Space){.start = start, .first = start, .top = top, .end = earlier_top};
}

static void visit_words(Ref from, Ref to, RangeVisitor visit, void *context)
{
    if (from < to)
        visit((uintptr_t)object_address(from), words_to_bytes(to - from), context);
}

void heap_visit_sealed_objects(RangeVisitor visit, void *context)
{
    visit_words(IMAGE_SPACE->start, IMAGE_SPACE->end, visit, context);
    visit_words(OLD_SPACE->start, OLD_SPACE->top, visit, context);
}

void heap_visit_sealed_table(RangeVisitor visit, void *context)
{
    visit((uintptr_t)spaces->starts, starts_size_below(IMAGE_SPACE->top), context);
}

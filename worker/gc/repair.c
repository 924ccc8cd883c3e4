#include "worker/gc/repair.h"

#include "worker/gc/walk.h"

static ALWAYS_INLINE void follow_husk(Ref *slot, void *context)
{
    if (*slot && object_header(*slot)->mark & MARK_COLLECTOR)
        *slot = object_header(*slot)->class;
}

static void follow_from_root(Ref *slot, void *context)
{
    follow_husk(slot, context);
}

void repair_after_failed_copy(void)
{
    trace_thread_roots(follow_from_root, NULL);
    trace_all_globals(follow_from_root, NULL);
    for (const Space *space = spaces->all; space < spaces->all + SPACE_COUNT; space++) {
        for (Ref at = space->first; (at = walk_skip(at, space->top)) < space->top;) {
            Ref object = at;
            follow_husk(&object, NULL);
            if (object == at)
                trace_all(object, object_class(object), follow_husk, NULL);
            at += object_end(object) - object;
        }
    }
}

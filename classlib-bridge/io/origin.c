#include "classlib-bridge/io/origin.h"

#include "classlib-bridge/io/state.h"
#include "worker/link/link.h"
#include "worker/runtime/backtrace.h"
#include "worker/runtime/stack.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_ORIGIN = 512 };

void origin_describe(Thread *thread, char *text, size_t capacity)
{
    TraceFrame frame = {0};
    StackWalk walk;
    for (stack_walk_begin(&walk, thread); stack_walk_next(&walk);) {
        bool is_guests = !walk.method->owner->trusted && !method_is_hidden(walk.method);
        if (is_guests || !frame.method)
            frame = (TraceFrame){.method = metadata_id(walk.method), .bci = walk.bci};
        if (is_guests)
            break;
    }
    if (!frame.method) {
        snprintf(text, capacity, "an unknown place");
        return;
    }
    const Method *method = method_at(frame.method);
    const Symbol *file = class_source_file(method->owner);
    char name[LONGEST_ORIGIN / 2];
    char line[16] = "";
    if (file && trace_frame_line(frame) >= 0)
        snprintf(line, sizeof line, ":%d", trace_frame_line(frame));
    snprintf(text, capacity, "%s.%s(%s%s)", class_external_name(method->owner, name, sizeof name), method_name(method),
             file ? file->text : "Unknown Source", line);
}

char *origin_new(void)
{
    if (!io_state->notes_origins)
        return NULL;
    char text[LONGEST_ORIGIN];
    origin_describe(thread_current(), text, sizeof text);
    return memcpy(memory_allocate(ARENA_NATIVE, strlen(text) + 1), text, strlen(text) + 1);
}

void origin_free(char *origin)
{
    if (origin)
        memory_free(ARENA_NATIVE, origin, strlen(origin) + 1);
}

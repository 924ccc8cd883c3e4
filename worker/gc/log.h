/* worker/gc/log.h: -Xlog:gc and -Xlog:gc*, in the format of HotSpot's unified logging with its default decorations. */
#ifndef CORDON_WORKER_GC_LOG_H
#define CORDON_WORKER_GC_LOG_H

#include "shared/options.h"

/* All but the first are details. */
#define LOG_TAGS(X)                    \
    X(GC, "gc")                        \
    X(INIT, "gc,init")                 \
    X(START, "gc,start")               \
    X(TASK, "gc,task")                 \
    X(HEAP, "gc,heap")                 \
    X(METASPACE, "gc,metaspace")       \
    X(CPU, "gc,cpu")                   \
    X(PHASES, "gc,phases")             \
    X(PHASES_START, "gc,phases,start") \
    X(PROMOTION, "gc,promotion")       \
    X(MARKING, "gc,marking")

#define AS_TAGS(name, text) TAGS_##name,
typedef enum { LOG_TAGS(AS_TAGS) } LogTags;
#undef AS_TAGS

/* For a line that belongs to no collection. */
#define LOG_UNNUMBERED UINT64_MAX

bool log_is_on(LogTags tags);
PRINTF_LIKE(3, 4) void log_line(LogTags tags, uint64_t number, const char *format, ...);
void log_duration(LogTags tags, uint64_t number, const char *title, int64_t nanoseconds);

#endif

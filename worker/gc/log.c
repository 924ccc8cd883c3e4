#include "worker/gc/log.h"

#include "worker/gc/collect.h"
#include "worker/host/host.h"
#include "worker/runtime/thread.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define AS_TEXT(name, text) text,
static const char *const tag_texts[] = {LOG_TAGS(AS_TEXT)};

bool log_is_on(LogTags tags)
{
    const CollectionStatistics *statistics = collect_statistics();
    return statistics->verbose && (tags == TAGS_GC || statistics->is_detailed);
}

void log_line(LogTags tags, uint64_t number, const char *format, ...)
{
    /* The column is as wide as the widest so far. */
    static int width;
    if (!log_is_on(tags))
        return;
    char text[256];
    int length = number == LOG_UNNUMBERED ? 0 : snprintf(text, sizeof text, "GC(%" PRIu64 ") ", number);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, sizeof text - (size_t)length, format, arguments);
    va_end(arguments);
    width = MAX(width, (int)strlen(tag_texts[tags]));
    double uptime = (double)(clock_now() - collect_statistics()->start_time) / 1e9;
    host_printf(HOST_STDOUT, "[%.3fs][info][%-*s] %s\n", uptime, width, tag_texts[tags], text);
}

void log_duration(LogTags tags, uint64_t number, const char *title, int64_t nanoseconds)
{
    log_line(tags, number, "%s %.3fms", title, (double)nanoseconds / 1e6);
}

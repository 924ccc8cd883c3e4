#include "supervisor/service/documents.h"
#include "supervisor/service/service.h"

#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void service_log(const char *event, json_t *fields)
{
    static json_int_t dropped;
    json_t *line = json_pack("{so ss so*}", "time", document_time(wall_clock_milliseconds()), "event", event,
                             "lines_dropped", dropped ? json_integer(dropped) : NULL);
    json_object_update_new(line, fields);
    /* A pipe that polls writable takes PIPE_BUF bytes without blocking. */
    char text[PIPE_BUF];
    size_t size = json_dumpb(line, text, sizeof text - 1, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(line);
    bool written = false;
    if (size > 0 && size < sizeof text && poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) > 0) {
        text[size] = '\n';
        written = write(STDERR_FILENO, text, size + 1) > 0;
    }
    dropped = written ? 0 : dropped + 1;
}

void service_log_error(const char *request_id, const char *format, ...)
{
    char text[sizeof(Problem)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    service_log("error", json_pack("{ss* so}", "request_id", request_id, "message", document_lossy_text(text)));
}

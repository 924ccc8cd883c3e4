/* supervisor/service/service.h: what all parts of the running service share. It has one thread and one event loop. */
#ifndef CORDON_SUPERVISOR_SERVICE_SERVICE_H
#define CORDON_SUPERVISOR_SERVICE_SERVICE_H

#include "supervisor/cli/site.h"
#include "supervisor/service/config.h"
#include "supervisor/service/store.h"

#include <event2/event.h>

typedef struct {
    Config config; /* Its `memory` is never more than the machine's. */
    Site site;     /* Its `temporary` is the work folder, which holds every jar in use and all scratch. */
    struct event_base *events;
    Store *store;
    uint64_t cores;
    bool is_clustered;
    bool is_draining;
} Service;

extern Service service;

/* Writes one line of JSON to stderr, with the time, and releases `fields`. A line is dropped, and counted in the next
 * one, if writing it would block. */
void service_log(const char *event, json_t *fields);

/* `request_id` may be NULL. */
PRINTF_LIKE(2, 3) void service_log_error(const char *request_id, const char *format, ...);

/* `cordon serve`. */
int service_run(const Site *site, int count, char **words);

#endif

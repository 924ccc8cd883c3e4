/* supervisor/diagnose/perf_map.h: /tmp/perf-PID.map, in which Linux's perf finds the names of compiled methods. */
#ifndef CORDON_SUPERVISOR_DIAGNOSE_PERF_MAP_H
#define CORDON_SUPERVISOR_DIAGNOSE_PERF_MAP_H

#include "shared/reader.h"

#include <stdio.h>
#include <sys/types.h>

/* All zeros is a map that drops what it is given. */
typedef struct {
    FILE *file;
    size_t size;
} PerfMap;

/* Replaces the map of an earlier process with the same number. */
MUST_CHECK Status perf_map_open(PerfMap *map, pid_t worker, Problem *problem);

/* Takes the payload of a MESSAGE_CODE_NAME, and drops it if the map is full. STATUS_PROTOCOL if it is malformed. */
MUST_CHECK Status perf_map_add(PerfMap *map, Reader message);

void perf_map_close(PerfMap *map);

#endif

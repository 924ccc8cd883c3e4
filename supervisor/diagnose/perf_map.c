#include "supervisor/diagnose/perf_map.h"

#include "shared/text.h"

#include <inttypes.h>
#include <unistd.h>

#define MOST_BYTES (64 * MIB)

Status perf_map_open(PerfMap *map, pid_t worker, Problem *problem)
{
    /* perf looks nowhere else. Since anyone can write there, the file must be new. */
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", worker);
    unlink(path);
    *map = (PerfMap){.file = fopen(path, "wxe")};
    if (!map->file)
        return FAIL(problem, STATUS_SYSTEM, "cannot write %s: %m", path);
    setlinebuf(map->file);
    return STATUS_OK;
}

Status perf_map_add(PerfMap *map, Reader message)
{
    uint64_t extent[2];
    const char *raw;
    if (reader_copy(&message, extent, sizeof extent) != STATUS_OK || reader_string(&message, &raw) != STATUS_OK)
        return STATUS_PROTOCOL;
    if (!map->file || map->size >= MOST_BYTES)
        return STATUS_OK;
    char name[1024];
    text_sanitize(name, sizeof name, raw, true);
    int written = fprintf(map->file, "%" PRIx64 " %" PRIx64 " %s\n", extent[0], extent[1], name);
    map->size = written < 0 ? MOST_BYTES : map->size + (size_t)written;
    return STATUS_OK;
}

void perf_map_close(PerfMap *map)
{
    if (map->file)
        fclose(map->file);
    *map = (PerfMap){0};
}

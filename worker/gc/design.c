#include "worker/gc/design.h"

const Design designs[COLLECTOR_COUNT] = {
    [COLLECTOR_SERIAL] =
        {
            .name = "Serial",
            .young_name = "DefNew",
            .old_name = "Tenured",
            .beans = {"Copy", NULL, "MarkSweepCompact"},
            .pools = {"Eden Space", "Survivor Space", "Tenured Gen"},
        },
    [COLLECTOR_PARALLEL] =
        {
            .name = "Parallel",
            .copies_in_parallel = true,
            .compacts_in_parallel = true,
            .young_name = "PSYoungGen",
            .old_name = "ParOldGen",
            .beans = {"PS Scavenge", NULL, "PS MarkSweep"},
            .pools = {"PS Eden Space", "PS Survivor Space", "PS Old Gen"},
        },
    [COLLECTOR_PARNEW] =
        {
            .name = "ParNew",
            .copies_in_parallel = true,
            .young_name = "ParNew",
            .old_name = "Tenured",
            .beans = {"ParNew", NULL, "MarkSweepCompact"},
            .pools = {"Par Eden Space", "Par Survivor Space", "Tenured Gen"},
        },
    [COLLECTOR_CMS] =
        {
            .name = "Concurrent Mark Sweep",
            .old = OLD_FREE_LISTS,
            .copies_in_parallel = true,
            .compacts_in_parallel = true,
            .young_name = "ParNew",
            .old_name = "CMS",
            .beans = {"ParNew", NULL, "ConcurrentMarkSweep"},
            .pools = {"Par Eden Space", "Par Survivor Space", "CMS Old Gen"},
        },
    [COLLECTOR_G1] =
        {
            .name = "G1",
            .old = OLD_REGIONS,
            .copies_in_parallel = true,
            .compacts_in_parallel = true,
            .beans = {"G1 Young Generation", "G1 Concurrent GC", "G1 Old Generation"},
            .pools = {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"},
        },
};

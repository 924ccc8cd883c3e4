/* shared/options.h: the VM's -X and -XX options. One row here is all that a new option needs: the supervisor parses
 * it and the worker finds it in `job->options`. */
#ifndef CORDON_SHARED_OPTIONS_H
#define CORDON_SHARED_OPTIONS_H

#include "shared/collector.h"
#include "shared/status.h"

/* The value of a NUMBER that was not given, where the VM chooses. A SIZE that was not given is 0. */
#define OPTION_UNSET (-1)

typedef bool OptionFLAG;      /* -XX:+Name, -XX:-Name */
typedef int64_t OptionNUMBER; /* -XX:Name=12; from 0 to INT32_MAX */
typedef uint64_t OptionSIZE;  /* -XX:Name=12m */
typedef char OptionTEXT[256]; /* -XX:Name=text; empty if not given */

/*    field, kind, -XX name, launcher spelling, default, meaning */
#define VM_OPTIONS(X)                                                                                                  \
    X(interpret_only, FLAG, "InterpretOnly", "-Xint", false, "never compile")                                          \
    X(compile_always, FLAG, "CompileAlways", "-Xcomp", false, "compile each method at its first call")                 \
    X(max_heap_size, SIZE, "MaxHeapSize", "-Xmx", 0, "largest heap, inside --memory")                                  \
    X(initial_heap_size, SIZE, "InitialHeapSize", "-Xms", 0, "first heap size")                                        \
    X(young_size, SIZE, "NewSize", "-Xmn", 0, "size of the young generation")                                          \
    X(stack_size, SIZE, "JavaStackSize", "-Xss", 0, "largest stack of a thread")                                       \
    X(print_gc, FLAG, "PrintGC", "-verbose:gc", false, "log each collection; also -Xlog:gc")                           \
    X(verbose_class, FLAG, "TraceClassLoading", "-verbose:class", false, "log each class loaded")                      \
    X(enable_preview, FLAG, "EnablePreview", "--enable-preview", false, "accept the preview features of Java 25")      \
    X(print_compilation, FLAG, "PrintCompilation", NULL, false, "log each compiled method")                            \
    X(print_inlining, FLAG, "PrintInlining", NULL, false, "log inlining decisions")                                    \
    X(print_ir, FLAG, "PrintIR", NULL, false, "print the compiler's IR")                                               \
    X(perf_map, FLAG, "DumpPerfMapAtExit", NULL, false, "name compiled code in /tmp/perf-PID.map")                     \
    X(verify_ir, FLAG, "VerifyIR", NULL, false, "check the IR after each pass")                                        \
    X(background_compilation, FLAG, "BackgroundCompilation", NULL, true, "optimize on another of --cpus")              \
    X(compile_only, TEXT, "CompileOnly", NULL, "", "compile only the methods that match")                              \
    X(compile_threshold, NUMBER, "CompileThreshold", NULL, OPTION_UNSET, "calls before a method is compiled")          \
    X(on_stack_replace_percentage, NUMBER, "OnStackReplacePercentage", NULL, OPTION_UNSET,                             \
      "back edges before a loop is compiled, as a percentage of CompileThreshold")                                     \
    X(counter_half_life, NUMBER, "CounterHalfLifeTime", NULL, 10,                                                      \
      "seconds in which counts of calls halve; 0 for never")                                                           \
    X(max_inline_size, NUMBER, "MaxInlineSize", NULL, OPTION_UNSET, "largest method inlined, in bytecode bytes")       \
    X(tiered_stop_at_level, NUMBER, "TieredStopAtLevel", NULL, OPTION_UNSET, "highest compiler tier")                  \
    X(start_all_carriers, FLAG, "StartAllCarriers", NULL, false, "use all of --cpus before threads compete for them")  \
    X(verify_heap, FLAG, "VerifyHeap", NULL, false, "check the heap around each collection")                           \
    X(collect_every, NUMBER, "CollectEvery", NULL, 0, "collect after every N allocations")                             \
    X(fail_allocation, NUMBER, "FailAllocation", NULL, 0, "make the Nth allocation fail")                              \
    X(survivor_ratio, NUMBER, "SurvivorRatio", NULL, OPTION_UNSET, "size of eden over one survivor space")             \
    X(max_tenuring_threshold, NUMBER, "MaxTenuringThreshold", NULL, OPTION_UNSET, "age at which objects are promoted") \
    X(pretenure_size_threshold, SIZE, "PretenureSizeThreshold", NULL, 0, "objects this large start out old")           \
    X(max_metaspace_size, SIZE, "MaxMetaspaceSize", NULL, 0, "most class metadata, inside --memory")                   \
    X(max_direct_memory_size, SIZE, "MaxDirectMemorySize", NULL, 0, "most direct-buffer memory, inside --memory")      \
    X(no_image, FLAG, "BootWithoutImage", "-Xshare:off", false, "start the class library afresh")                      \
    X(heap_dump_on_out_of_memory, FLAG, "HeapDumpOnOutOfMemoryError", NULL, false, "write the heap as HPROF, once")    \
    X(heap_dump_path, TEXT, "HeapDumpPath", NULL, "", "the file or folder for that")                                   \
    X(use_serial_gc, FLAG, "UseSerialGC", NULL, false, "the serial collector, which is the default")                   \
    X(use_parallel_gc, FLAG, "UseParallelGC", NULL, false, "parallel copying and compaction")                          \
    X(use_parnew_gc, FLAG, "UseParNewGC", NULL, false, "parallel copying, serial compaction")                          \
    X(use_cms_gc, FLAG, "UseConcMarkSweepGC", NULL, false, "parallel copying, concurrent mark and sweep")              \
    X(use_g1_gc, FLAG, "UseG1GC", NULL, false, "regions, concurrent marking and a pause goal")                         \
    X(parallel_gc_threads, NUMBER, "ParallelGCThreads", NULL, OPTION_UNSET, "cores that work in a pause")              \
    X(concurrent_gc_threads, NUMBER, "ConcGCThreads", NULL, OPTION_UNSET, "0 keeps concurrent work off other cores")   \
    X(max_pause_milliseconds, NUMBER, "MaxGCPauseMillis", NULL, OPTION_UNSET, "goal for young and mixed pauses")       \
    X(gc_time_ratio, NUMBER, "GCTimeRatio", NULL, OPTION_UNSET, "goal for run time over young collections' time")      \
    X(initiating_occupancy, NUMBER, "InitiatingHeapOccupancyPercent", NULL, OPTION_UNSET, "when G1 starts marking")    \
    X(cms_initiating_occupancy, NUMBER, "CMSInitiatingOccupancyFraction", NULL, OPTION_UNSET, "when CMS does")         \
    X(region_size, SIZE, "G1HeapRegionSize", NULL, 0, "size of G1's regions")                                          \
    X(print_gc_details, FLAG, "PrintGCDetails", "-Xlog:gc*", false, "log each collection in detail")

typedef struct {
#define AS_FIELD(field, kind, ...) Option##kind field;
    VM_OPTIONS(AS_FIELD)
#undef AS_FIELD
} VmOptions;

extern const VmOptions vm_options_default;

/* Applies one command-line word. Returns STATUS_OK; STATUS_NOT_FOUND if it is no VM option; or STATUS_MALFORMED. */
MUST_CHECK Status vm_options_parse(VmOptions *options, const char *word, Problem *problem);

/* The collector that the options choose, or else `otherwise`. */
CollectorKind vm_options_collector(const VmOptions *options, CollectorKind otherwise);

/* Lists the options on stdout, for --help. */
void vm_options_print_help(void);

#endif

/* The collectors alone, under a stand-in for the rest of the VM, against a model of the object graph. */
#include "shared/units.h"
#include "tests/support/unit.h"
#include "worker/diagnose/diagnose.h"
#include "worker/gc/candidates.h"
#include "worker/gc/collect.h"
#include "worker/gc/copy.h"
#include "worker/gc/cycle.h"
#include "worker/gc/references.h"
#include "worker/host/host.h"
#include "worker/jit/jit.h"
#include "worker/link/link.h"
#include "worker/memory/spans.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/stack.h"
#include "worker/runtime/throw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CORES = 3, ROOTS = 64, EDGES = 2, OBJECTS_MAX = 1 << 20, NODE_FIELDS = 8, REFERENT = 8, DISCOVERED = 12 };

static Job job;
static Thread main_thread;
static Ref roots[ROOTS];
static ClassGroup group;
static int errors_thrown;
static int64_t now;
static int64_t tick; /* What passes between two readings of the clock. */
static Class *node_class;
static Class *array_class;
static Class *bytes_class;
static Class *weak_class;

const Job *host_job(void)
{
    return &job;
}

void host_finish(Verdict verdict, int exit_code, const char *exception_class, const char *message)
{
    (void)fprintf(stderr, "verdict %d: %s\n", verdict, message ? message : "");
    exit(1);
}

void host_printf(HostStream stream, const char *format, ...)
{
}

int64_t clock_now(void)
{
    return now += tick;
}

int64_t clock_processor_time(void)
{
    return clock_now() * 1000000;
}

Thread *thread_current(void)
{
    return &main_thread;
}

Thread *thread_first(void)
{
    return &main_thread;
}

Thread *thread_next(const Thread *thread)
{
    return NULL;
}

/* The first root is visited twice, as happens when C code roots a variable that is a root already. */
void thread_visit_references(Thread *thread, RefVisitor visit, void *context)
{
    visit(&roots[0], context);
    for (const Root *root = thread->roots; root; root = root->next)
        visit(root->first, context);
}

void stack_visit_references(Thread *thread, bool full, RefVisitor visit, void *context)
{
    for (size_t i = 0; i < ROOTS; i++)
        visit(&roots[i], context);
}

void thread_request_poll(void)
{
}

void thread_wake_all(ThreadQueue *queue)
{
}

bool scheduler_yield(Thread *thread)
{
    return false;
}

void thread_block(Thread *thread)
{
}

void diagnose_memory_parts(void)
{
}

void jit_forget_dead(void)
{
}

void jit_forget_frames(void)
{
}

void jit_prepare_for_snapshot(void)
{
}

ClassGroup *class_groups(void)
{
    return &group;
}

void class_groups_unload(void)
{
}

Class *core_class(CoreClass which)
{
    return NULL;
}

Class *primitive_array_class(BasicType type)
{
    return bytes_class;
}

uint32_t boot_field_offset(const char *class_name, const char *field_name)
{
    return strcmp(field_name, "referent") == 0 ? REFERENT : DISCOVERED;
}

void throw_new(Thread *thread, const char *class_name, const char *format, ...)
{
    CU_FAIL("only OutOfMemoryErrors are expected");
}

void throw_out_of_memory(Thread *thread, const char *message)
{
    errors_thrown++;
}

static Class *new_class(Shape shape, BasicType element, uint32_t words, ReferenceRun run)
{
    Class *class = memory_allocate(ARENA_METADATA, sizeof(Class) + sizeof run);
    *class = (Class){.shape = shape, .element_type = element, .instance_words = words, .group = &group};
    class->name = memory_allocate(ARENA_METADATA, sizeof(Symbol) + 1);
    class->component = element ? class : NULL;
    class->references = (ReferenceRun *)(class + 1);
    class->references[0] = run;
    class->reference_run_count = run.count != 0;
    return class;
}

static void start_afresh(size_t limit, VmOptions options)
{
    static Problem problem;
    CU_ASSERT_FATAL(cores_count() > 1 || cores_start(CORES, &problem) == STATUS_OK);
    cycle_halt();
    CU_ASSERT_EQUAL(munmap((void *)VM_BASE, JIMAGE_BASE - VM_BASE), 0);
    job.options = options;
    main_thread = (Thread){.is_running = true};
    carriers[0].thread = &main_thread;
    group = (ClassGroup){.permanent = true};
    memset(roots, 0, sizeof roots);
    errors_thrown = 0;
    tick = 1;
    memory_initialize(limit);
    heap_initialize();
    node_class = new_class(SHAPE_INSTANCE, 0, 3, (ReferenceRun){NODE_FIELDS, EDGES});
    array_class = new_class(SHAPE_REFERENCE_ARRAY, TYPE_REFERENCE, 0, (ReferenceRun){0});
    bytes_class = new_class(SHAPE_PRIMITIVE_ARRAY, TYPE_BYTE, 0, (ReferenceRun){0});
    weak_class = new_class(SHAPE_WEAK_REFERENCE, 0, 2, (ReferenceRun){DISCOVERED, 1});
}

static VmOptions checked_options(void)
{
    VmOptions options = vm_options_default;
    options.verify_heap = true;
    return options;
}

/* Each collector with one core, and then each but the serial one with all. */
enum { SETUP_COUNT = 2 * COLLECTOR_COUNT - 1 };

static VmOptions setup_options(int setup)
{
    bool is_alone = setup < COLLECTOR_COUNT;
    int collector = is_alone ? setup : setup - COLLECTOR_COUNT + 1;
    VmOptions options = checked_options();
    options.use_parallel_gc = collector == COLLECTOR_PARALLEL;
    options.use_parnew_gc = collector == COLLECTOR_PARNEW;
    options.use_cms_gc = collector == COLLECTOR_CMS;
    options.use_g1_gc = collector == COLLECTOR_G1;
    options.parallel_gc_threads = is_alone ? 1 : CORES;
    options.concurrent_gc_threads = !is_alone;
    return options;
}

/* An object's identity hash is its number in the model. */
static uint32_t edges[OBJECTS_MAX][EDGES];
static uint32_t visited_in[OBJECTS_MAX];

static uint32_t number_of(Ref object)
{
    return object ? object_header(object)->mark >> MARK_HASH_SHIFT : 0;
}

/* An array's edges are its first and last elements. */
static size_t edge_offset(Ref object, size_t edge)
{
    if (object_class(object) == node_class)
        return NODE_FIELDS + edge * sizeof(Ref);
    return array_data_offset(TYPE_REFERENCE) + edge * (size_t)(array_length(object) - 1) * sizeof(Ref);
}

static bool matches_model(Ref root, uint32_t pass)
{
    static Ref stack[OBJECTS_MAX];
    size_t depth = 0;
    for (stack[depth++] = root; depth;) {
        Ref object = stack[--depth];
        if (!object || visited_in[number_of(object)] == pass)
            continue;
        visited_in[number_of(object)] = pass;
        for (size_t edge = 0; edge < EDGES; edge++) {
            stack[depth] = object_load(object, edge_offset(object, edge));
            if (number_of(stack[depth++]) != edges[number_of(object)][edge])
                return false;
        }
    }
    return true;
}

static Ref random_object(uint64_t *seed)
{
    Ref object = roots[unit_random(seed) % ROOTS];
    for (uint64_t steps = unit_random(seed) % 8; object && steps; steps--) {
        Ref next = object_load(object, edge_offset(object, unit_random(seed) % EDGES));
        object = next ? next : object;
    }
    return object;
}

static void connect_objects(Ref from, size_t edge, Ref to)
{
    object_store(from, edge_offset(from, edge), to);
    edges[number_of(from)][edge] = number_of(to);
}

static void mutate_and_compare(uint64_t seed, uint32_t count)
{
    static uint32_t pass;
    Ref *global = global_new(globals_strong(), 0);
    uint32_t in_global = 0;
    for (uint32_t number = 1; number < count; number++) {
        int32_t length = 2 + (int32_t)(unit_random(&seed) % (number % 1024 ? 40 : 100000));
        Ref object =
            number % 4 ? heap_new_object(&main_thread, node_class) : heap_new_array(&main_thread, array_class, length);
        CU_ASSERT_FATAL(object && !object_load(object, edge_offset(object, 1)));
        object_header(object)->mark = number << MARK_HASH_SHIFT;
        for (size_t edge = 0; edge < EDGES; edge++)
            connect_objects(object, edge, unit_random(&seed) % 3 ? random_object(&seed) : 0);
        Ref holder = random_object(&seed);
        if (holder && number % 2)
            connect_objects(holder, unit_random(&seed) % EDGES, object);
        else
            roots[unit_random(&seed) % ROOTS] = object;
        if (number % (count / 20) == 0) {
            pass++;
            CU_ASSERT_FATAL(number_of(*global) == in_global && matches_model(*global, pass));
            for (size_t i = 0; i < ROOTS; i++)
                CU_ASSERT_FATAL(matches_model(roots[i], pass));
            global_set(global, object);
            in_global = number;
            if (pass % 4 == 0)
                heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
        }
    }
    CU_ASSERT(collect_statistics()->kinds[COLLECTION_YOUNG].count > 0);
    CU_ASSERT(collect_statistics()->kinds[COLLECTION_FULL].count > 0);
}

TEST(collections_keep_the_graph)
{
    for (int setup = 0; setup < SETUP_COUNT; setup++) {
        VmOptions options = setup_options(setup);
        options.max_tenuring_threshold = setup % 4 * 5;
        options.young_size = MIB;
        start_afresh(32 * MIB, options);
        mutate_and_compare((uint64_t)setup, 100000);
    }
}

TEST(collecting_constantly_keeps_the_graph)
{
    for (int setup = 0; setup < COLLECTOR_COUNT; setup++) {
        VmOptions options = setup_options(setup);
        options.collect_every = 7;
        start_afresh(32 * MIB, options);
        mutate_and_compare(1, 5000);
        Ref stale = heap_new_object(&main_thread, node_class);
        heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
        CU_ASSERT(heap_new_object(&main_thread, node_class) != stale && object_class(stale) != node_class);
        CU_ASSERT_EQUAL(main_thread.buffer.top, main_thread.buffer.end);
    }
}

static Ref numbered_object(uint32_t number, int32_t length)
{
    Ref object = length ? heap_new_array(&main_thread, array_class, length) : heap_new_object(&main_thread, node_class);
    CU_ASSERT_FATAL(object != 0);
    object_header(object)->mark = number << MARK_HASH_SHIFT;
    memset(edges[number], 0, sizeof edges[number]);
    return object;
}

/* Old objects die at random, and the only reference to a live one keeps moving behind the marker's back. */
static void churn_table(uint64_t seed)
{
    enum { ENTRIES = 20000, STEPS = 250000 };
    static uint32_t expected[ENTRIES];
    memset(expected, 0, sizeof expected);
    roots[0] = heap_new_array(&main_thread, array_class, ENTRIES);
    for (uint32_t number = 1; number < STEPS; number += 2) {
        int32_t first = (int32_t)(unit_random(&seed) % ENTRIES);
        int32_t second = (int32_t)(unit_random(&seed) % ENTRIES);
        roots[1] = numbered_object(number, 2 + (int32_t)(unit_random(&seed) % (number % 4096 > 1 ? 100 : 200000)));
        Ref entry = numbered_object(number + 1, 0);
        connect_objects(entry, 0, roots[1]);
        array_store(roots[0], first, entry);
        expected[first] = number + 1;
        Ref other = array_load(roots[0], second);
        Ref third = array_load(roots[0], (first + second) % ENTRIES);
        if (other && third) {
            Ref moved = object_load(other, NODE_FIELDS);
            connect_objects(other, 0, object_load(third, NODE_FIELDS));
            connect_objects(third, 0, moved);
        }
    }
    for (int32_t index = 0; index < ENTRIES; index++) {
        Ref entry = array_load(roots[0], index);
        CU_ASSERT_FATAL(number_of(entry) == expected[index] &&
                        matches_model(entry, UINT32_MAX - (uint32_t)seed % 1000));
    }
}

TEST(concurrent_cycles_free_the_old_space_and_lose_nothing)
{
    for (int setup = 0; setup < SETUP_COUNT; setup++) {
        VmOptions options = setup_options(setup);
        if (!options.use_cms_gc && !options.use_g1_gc)
            continue;
        options.young_size = MIB;
        options.max_heap_size = 20 * MIB;
        options.max_tenuring_threshold = 1;
        start_afresh(32 * MIB, options);
        churn_table((uint64_t)setup);
        const CollectionRecord *kinds = collect_statistics()->kinds;
        CU_ASSERT(words_to_bytes(spaces->old_allocated) > 3 * options.max_heap_size / 2);
        /* CMS counts its remarks with the full collections. */
        CU_ASSERT(options.use_g1_gc ? kinds[COLLECTION_CONCURRENT].count > 2 && !kinds[COLLECTION_FULL].count
                                    : kinds[COLLECTION_FULL].count > 1);
    }
}

static size_t resident_size(const Space *space)
{
    static unsigned char pages[GIB / PAGE_BYTES];
    CU_ASSERT_FATAL(mincore(object_address(space->start), space_size(space), pages) == 0);
    size_t count = 0;
    for (size_t page = 0; page < space_size(space) / PAGE_BYTES; page++)
        count += pages[page] & 1;
    return count * PAGE_BYTES;
}

TEST(a_cycle_gives_memory_back_from_under_a_live_object)
{
    for (int collector = COLLECTOR_CMS; collector <= COLLECTOR_G1; collector++) {
        VmOptions options = setup_options(collector);
        options.pretenure_size_threshold = MIB;
        start_afresh(256 * MIB, options);
        for (size_t i = 0; i < 40; i++) {
            roots[i] = heap_new_primitive_array(&main_thread, TYPE_BYTE, 4 * MIB);
            memset(ARRAY_DATA(uint8_t, roots[i]), 1, 4 * MIB);
        }
        while (cycle_is_running())
            cycle_hurry(1);
        CU_ASSERT(resident_size(OLD_SPACE) >= 160 * MIB);
        Ref last = roots[39];
        memset(roots, 0, 39 * sizeof *roots);
        CU_ASSERT_FATAL(collect_young(CAUSE_METADATA) && cycle_is_running());
        while (cycle_is_running())
            cycle_hurry(1);
        CU_ASSERT(roots[39] == last && space_used(OLD_SPACE) < 8 * MIB && resident_size(OLD_SPACE) < 100 * MIB);
    }
}

TEST(eden_grows_while_it_is_dear_and_shrinks_when_it_is_cheap)
{
    start_afresh(512 * MIB, vm_options_default);
    size_t initial = space_size(EDEN_SPACE);
    tick = 10 * MILLISECOND;
    for (int count = 0; count < 50; count++)
        CU_ASSERT_FATAL(collect_young(CAUSE_ALLOCATION));
    CU_ASSERT(space_size(EDEN_SPACE) >= 16 * initial);
    tick = 1;
    for (int count = 0; count < 100; count++) {
        now += SECOND;
        CU_ASSERT_FATAL(collect_young(CAUSE_ALLOCATION));
    }
    CU_ASSERT_EQUAL(space_size(EDEN_SPACE), initial);
}

TEST(a_requested_collection_gives_idle_pages_back)
{
    for (int collector = 0; collector < COLLECTOR_COUNT; collector++) {
        VmOptions options = setup_options(collector);
        options.young_size = 48 * MIB;
        start_afresh(256 * MIB, options);
        size_t eden_size = space_size(EDEN_SPACE);
        for (size_t i = 0; i < ROOTS; i++)
            memset(ARRAY_DATA(uint8_t, heap_new_primitive_array(&main_thread, TYPE_BYTE, 256 * KIB)), 1, 256 * KIB);
        CU_ASSERT(resident_size(EDEN_SPACE) >= 16 * MIB);
        heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
        CU_ASSERT(space_size(EDEN_SPACE) == eden_size && resident_size(EDEN_SPACE) == 0);
    }
}

TEST(a_failed_promotion_loses_nothing)
{
    enum { COUNT = 100000 };
    for (int setup = 0; setup < SETUP_COUNT; setup++) {
        VmOptions options = setup_options(setup);
        options.young_size = 12 * MIB;
        start_afresh(48 * MIB, options);
        uint64_t seed = 1;
        for (uint32_t number = 1; number < COUNT; number++) {
            Ref object = numbered_object(number, number % 3 ? 0 : 20);
            connect_objects(object, 0, roots[number % ROOTS]);
            connect_objects(object, 1, random_object(&seed));
            roots[number % ROOTS] = object;
        }
        CU_ASSERT_FATAL(!space_used(OLD_SPACE) && old_space_try_reach(OLD_SPACE->top + (MIB >> WORD_SHIFT)));
        spaces->is_changing = true;
        size_t taken = ledger_available();
        CU_ASSERT_FATAL(ledger_try_charge(ACCOUNT_BUFFERS, taken));
        CopyResult result;
        copy_young((CopyOrder){.members = (unsigned)options.parallel_gc_threads}, &result);
        CU_ASSERT(result.has_failed && result.words > 0);
        ledger_refund(ACCOUNT_BUFFERS, taken);
        spaces->has_husks = true;
        heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
        for (size_t i = 0; i < ROOTS; i++)
            CU_ASSERT_FATAL(matches_model(roots[i], UINT32_MAX / 2 + (uint32_t)setup));
    }
}

TEST(a_team_promotes_past_gaps_that_are_too_small)
{
    enum { COUNT = 100000 };
    VmOptions options = setup_options(COLLECTOR_CMS);
    options.parallel_gc_threads = CORES;
    options.max_tenuring_threshold = 0;
    options.young_size = 12 * MIB;
    start_afresh(128 * MIB, options);
    roots[0] = heap_new_array(&main_thread, array_class, 2 * COUNT);
    for (int32_t index = 0; index < 2 * COUNT; index++) {
        Ref small = heap_new_primitive_array(&main_thread, TYPE_BYTE, 200);
        array_store(roots[0], index, small);
    }
    heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
    for (int32_t index = 0; index < COUNT; index++)
        array_store(roots[0], 2 * index, 0);
    CU_ASSERT_FATAL(collect_young(CAUSE_METADATA));
    while (cycle_is_running())
        cycle_hurry(1);
    for (size_t i = 1; i < ROOTS; i++)
        roots[i] = heap_new_primitive_array(&main_thread, TYPE_BYTE, 100 * KIB);
    CU_ASSERT_FATAL(space_resize(OLD_SPACE, 0) && words_to_bytes(OLD_SPACE->unused) > 16 * MIB);
    CU_ASSERT(collect_young(CAUSE_ALLOCATION));
}

/* A list whose every node also holds a leaf, which piles up on the mark stack. Returns its length. */
static size_t fill_heap(void)
{
    for (size_t length = 0;; length++) {
        roots[1] = heap_new_object(&main_thread, node_class);
        Ref node = roots[1] ? heap_new_object(&main_thread, node_class) : 0;
        if (!node)
            return length;
        object_store(node, NODE_FIELDS, roots[1]);
        object_store(node, NODE_FIELDS + sizeof(Ref), roots[0]);
        roots[0] = node;
    }
}

static void fill_heap_twice(VmOptions options)
{
    start_afresh(16 * MIB, options);
    for (int round = 1; round <= 2; round++) {
        size_t length = fill_heap();
        CU_ASSERT(length * 2 * heap_object_size(roots[0]) > 16 * MIB / 100 * 82);
        CU_ASSERT_EQUAL(errors_thrown, round);
        for (; roots[0]; length--)
            roots[0] = object_load(roots[0], NODE_FIELDS + sizeof(Ref));
        CU_ASSERT_EQUAL(length, 0);
    }
    CU_ASSERT(ledger_peak() <= ledger_budget());
}

TEST(a_full_heap_holds_most_of_the_limit_and_recovers)
{
    for (int setup = 0; setup < SETUP_COUNT; setup++)
        fill_heap_twice(setup_options(setup));
}

TEST(the_heap_obeys_its_own_bound)
{
    VmOptions options = vm_options_default;
    options.max_heap_size = 8 * MIB;
    start_afresh(256 * MIB, options);
    fill_heap();
    CU_ASSERT(heap_used_size() > 7 * MIB && heap_used_size() <= 8 * MIB && heap_max_size() == 8 * MIB);
}

TEST(heap_and_native_memory_take_turns)
{
    start_afresh(64 * MIB, checked_options());
    for (int round = 0; round < 2; round++) {
        roots[0] = heap_new_primitive_array(&main_thread, TYPE_BYTE, 54 * MIB);
        CU_ASSERT_FATAL(roots[0] && !heap_make_room(&main_thread, ARENA_NATIVE, 54 * MIB));
        roots[0] = 0;
        CU_ASSERT_FATAL(heap_make_room(&main_thread, ARENA_NATIVE, 54 * MIB));
        void *block = memory_try_allocate(ARENA_NATIVE, 54 * MIB);
        CU_ASSERT_FATAL(block && !heap_new_primitive_array(&main_thread, TYPE_BYTE, 54 * MIB));
        memory_free(ARENA_NATIVE, block, 54 * MIB);
    }
}

TEST(compaction_needs_no_spare_memory)
{
    VmOptions options = checked_options();
    options.young_size = 24 * MIB;
    start_afresh(64 * MIB, options);
    for (size_t i = 0; i < ROOTS; i++) {
        roots[i] = heap_new_primitive_array(&main_thread, TYPE_BYTE, 200 * KIB);
        ARRAY_DATA(uint8_t, roots[i])[200 * KIB - 1] = (uint8_t)i;
    }
    while (memory_try_allocate(ARENA_NATIVE, 64 * KIB))
        CU_ASSERT_EQUAL(space_used(OLD_SPACE), 0);
    heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
    for (size_t i = 0; i < ROOTS; i++)
        CU_ASSERT_EQUAL(ARRAY_DATA(uint8_t, roots[i])[200 * KIB - 1], i);
}

TEST(a_full_collection_leaves_the_reserve_alone)
{
    for (int setup = 0; setup < SETUP_COUNT; setup++) {
        start_afresh(16 * MIB, setup_options(setup));
        roots[1] = numbered_object(1, 0);
        heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
        roots[0] = numbered_object(2, 0);
        spans_trim();
        CU_ASSERT_FATAL(ledger_try_charge(ACCOUNT_BUFFERS, ledger_available()));
        heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
        CU_ASSERT(number_of(roots[0]) == 2 && ledger_peak() <= ledger_budget());
    }
}

TEST(compaction_updates_more_roots_than_the_mark_stack_holds)
{
    enum { COUNT = 20000 };
    static Root links[2 * COUNT];
    static Ref variables[COUNT];
    start_afresh(16 * MIB, checked_options());
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        if (i < COUNT)
            variables[i] = numbered_object((uint32_t)i + 1, 0);
        links[i] = (Root){.next = main_thread.roots, .first = &variables[i % COUNT]};
        main_thread.roots = &links[i];
    }
    CU_ASSERT(spaces->mark_stack_length < COUNT);
    heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
    for (size_t i = 0; i < COUNT; i++)
        CU_ASSERT_FATAL(number_of(variables[i]) == i + 1);
    CU_ASSERT_EQUAL(memory_used(ARENA_SCRATCH), 0);
}

TEST(a_task_finishes_a_cycle_while_nothing_is_allocated)
{
    for (int setup = COLLECTOR_COUNT; setup < SETUP_COUNT; setup++) {
        VmOptions options = setup_options(setup);
        if (!options.use_cms_gc && !options.use_g1_gc)
            continue;
        start_afresh(64 * MIB, options);
        for (size_t i = 0; i < 8; i++)
            roots[i] = heap_new_array(&main_thread, array_class, MIB / 2);
        heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
        memset(roots, 0, 4 * sizeof *roots);
        CU_ASSERT_FATAL(collect_young(CAUSE_METADATA) && cycle_is_running());
        for (unsigned rounds = 0; cycle_is_running(); core_relax(&rounds))
            heap_poll(&main_thread);
        CU_ASSERT(space_used(OLD_SPACE) >= 8 * MIB && space_used(OLD_SPACE) < 12 * MIB);
    }
}

TEST(weak_references_and_globals_let_go_of_the_dead_only)
{
    for (int full = 0; full <= 1; full++) {
        start_afresh(32 * MIB, checked_options());
        Ref *weak[2];
        for (size_t i = 0; i < 2; i++) {
            roots[i] = heap_new_object(&main_thread, weak_class);
            roots[2] = heap_new_object(&main_thread, node_class);
            object_store(roots[i], REFERENT, roots[2]);
            weak[i] = global_new(globals_weak(), full ? roots[2] : 0);
        }
        if (full)
            heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
        else
            CU_ASSERT(collect_young(CAUSE_ALLOCATION));
        CU_ASSERT(!object_load(roots[0], REFERENT) && *references_pending() == roots[0] && !*weak[0]);
        CU_ASSERT(object_load(roots[1], REFERENT) == roots[2] && *weak[1] == (full ? roots[2] : 0));
    }
}

/* The collector alone, under a stand-in for the rest of the VM, against a model of the object graph. */
#include "tests/support/unit.h"
#include "worker/diagnose/diagnose.h"
#include "worker/gc/collect.h"
#include "worker/gc/references.h"
#include "worker/gc/spaces.h"
#include "worker/host/host.h"
#include "worker/jit/jit.h"
#include "worker/link/link.h"
#include "worker/memory/ledger.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/stack.h"
#include "worker/runtime/throw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ROOTS = 64, EDGES = 2, OBJECTS_MAX = 1 << 20, NODE_FIELDS = 8, REFERENT = 8, DISCOVERED = 12 };

static Job job;
static Thread main_thread;
static Ref roots[ROOTS];
static ClassGroup group;
static int errors_thrown;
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
    static int64_t now;
    return now++;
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
    CU_ASSERT_EQUAL(munmap((void *)VM_BASE, JIMAGE_BASE - VM_BASE), 0);
    job.options = options;
    main_thread = (Thread){.is_running = true};
    carriers[0].thread = &main_thread;
    group = (ClassGroup){.permanent = true};
    memset(roots, 0, sizeof roots);
    errors_thrown = 0;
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
    for (int64_t age = 0; age <= 15; age += 5) {
        VmOptions options = checked_options();
        options.max_tenuring_threshold = age;
        options.young_size = MIB;
        start_afresh(32 * MIB, options);
        mutate_and_compare((uint64_t)age, 200000);
    }
}

TEST(collecting_constantly_keeps_the_graph)
{
    VmOptions options = checked_options();
    options.collect_every = 7;
    start_afresh(32 * MIB, options);
    mutate_and_compare(1, 10000);
    Ref stale = heap_new_object(&main_thread, node_class);
    heap_collect_fully(&main_thread, CAUSE_SYSTEM_GC);
    CU_ASSERT(heap_new_object(&main_thread, node_class) != stale && object_class(stale) != node_class);
    CU_ASSERT_EQUAL(main_thread.buffer.top, main_thread.buffer.end);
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

TEST(a_full_heap_holds_most_of_the_limit_and_recovers)
{
    start_afresh(32 * MIB, checked_options());
    for (int round = 1; round <= 2; round++) {
        size_t length = fill_heap();
        CU_ASSERT(length * 2 * heap_object_size(roots[0]) > 32 * MIB / 100 * 85);
        CU_ASSERT_EQUAL(errors_thrown, round);
        for (; roots[0]; length--)
            roots[0] = object_load(roots[0], NODE_FIELDS + sizeof(Ref));
        CU_ASSERT_EQUAL(length, 0);
    }
    CU_ASSERT(ledger_peak() <= ledger_budget());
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
            collect_young(CAUSE_ALLOCATION);
        CU_ASSERT(!object_load(roots[0], REFERENT) && *references_pending() == roots[0] && !*weak[0]);
        CU_ASSERT(object_load(roots[1], REFERENT) == roots[2] && *weak[1] == (full ? roots[2] : 0));
    }
}

#include "worker/jit/compiler.h"

#include "worker/host/host.h"
#include "worker/jit/backend/generate.h"
#include "worker/jit/build/build.h"
#include "worker/jit/optimize/passes.h"

#ifdef CORDON_DEBUG
#define ALWAYS_CHECKS true
#else
#define ALWAYS_CHECKS false
#endif

static void print_line(const char *line, void *stream)
{
    host_printf(*(HostStream *)stream, "%s\n", line);
}

static void print_graph(Graph *graph, HostStream stream, const char *when)
{
    const Method *method = graph->code->method;
    host_printf(stream, "IR of %s.%s%s %s:\n", method->owner->name->text, method_name(method),
                method_descriptor(method), when);
    graph_print(graph, print_line, &stream);
}

static void build(Graph *graph)
{
    graph->expands_division = graph->code->tier == TIER_QUICK;
    graph_build(graph);
    if (graph->failure)
        return;
    graph_clean(graph);
    graph_order(graph);
}

static void number_values(Graph *graph)
{
    simplify(graph, false);
}

static void count_loops(Graph *graph)
{
    graph->expands_division = true;
    simplify(graph, true);
}

/* The states at the entries of loops keep values alive, and no guard will use them now. */
static void drop_entry_states(Graph *graph)
{
    FOR_EACH_BLOCK(block, graph) {
        if (block->last->operation == IR_JUMP) {
            block->last->state = NULL;
            block->last->snapshots = NULL;
        }
    }
    graph_clean(graph);
}

typedef struct {
    const char *name;
    void (*run)(Graph *graph);
    Tier lowest_tier;
    bool only_for_loops;
} Pass;

static const Pass passes[] = {
    {"after building", build, TIER_QUICK, false},
    {"after scalar replacement", replace_scalars, TIER_OPTIMIZING, false},
    {"after if-conversion", choose_without_branches, TIER_QUICK, false},
    {"after value numbering", number_values, TIER_OPTIMIZING, true},
    {"after hoisting", hoist_invariants, TIER_OPTIMIZING, true},
    {"after counting loops", count_loops, TIER_OPTIMIZING, false},
    {"after vectorizing", vectorize_loops, TIER_OPTIMIZING, true},
    {"after unrolling", unroll_loops, TIER_OPTIMIZING, true},
    {"after dropping entry states", drop_entry_states, TIER_QUICK, false},
};

static void run_pass(Graph *graph, const Pass *pass)
{
    if (graph_has_failed(graph) || graph->code->tier < pass->lowest_tier || (pass->only_for_loops && !graph->loops))
        return;
    pass->run(graph);
    const char *problem =
        !graph->failure && (ALWAYS_CHECKS || host_job()->options.verify_ir) ? graph_check(graph) : NULL;
    if (problem) {
        print_graph(graph, HOST_STDERR, pass->name);
        invariant_failed(__FILE__, __LINE__, problem);
    }
}

void compile_build(Graph *graph, CompiledMethod *code)
{
    /* Scratch memory cannot be refused, so one compilation takes only a small share of the limit. */
    enum { MEMORY_SHARE = 16 };
    graph_open(graph, code);
    graph->memory_limit = MIN(graph->memory_limit, host_job()->policy.limits.memory / MEMORY_SHARE);
    run_pass(graph, passes);
}

void compile_optimize(Graph *graph)
{
    for (const Pass *pass = passes + 1; pass < passes + COUNT_OF(passes); pass++)
        run_pass(graph, pass);
    if (!graph_has_failed(graph) && host_job()->options.print_ir)
        print_graph(graph, HOST_STDOUT, "for code generation");
    if (!graph->failure)
        graph_generate(graph);
}

const char *compile_close(Graph *graph)
{
    constants_hand_over(graph);
    pool_release(&graph->pool);
    return graph->failure;
}

const char *compile(CompiledMethod *code)
{
    Graph graph;
    compile_build(&graph, code);
    compile_optimize(&graph);
    return compile_close(&graph);
}

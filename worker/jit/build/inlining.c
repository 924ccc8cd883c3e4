/* worker/jit/build/inlining.c: deciding to inline, and doing it. Sizes count only the bytecode that has run. */
#include "worker/host/host.h"
#include "worker/jit/build/builder.h"
#include "worker/jit/events.h"

typedef struct {
    uint32_t trivial_size; /* No larger than the call. */
    uint32_t usual_size;
    uint32_t hot_size;
    uint32_t node_budget;
    uint32_t max_depth;
    float usual_frequency; /* Runs for each entry to the compiled method. */
    float hot_frequency;
} InliningRules;

static const InliningRules quick_rules = {12, 35, 35, 1200, 6, 0.05F, 1};
static const InliningRules optimizing_rules = {14, 35, 300, 3500, 14, 0.004F, 0.15F};

enum {
    MAX_FULL_DEPTH = 64,
    MAX_FORCED_NODES = 20000,
    MAX_WHOLE_SIZE = 1200,
    /* A method whose own optimized code is larger gains little from another copy. */
    LARGE_CODE_SIZE = 2400,
};

static bool is_forced(const Method *method)
{
    return method->info->member.annotations & (ANNOTATION_FORCE_INLINE | ANNOTATION_LAMBDA_FORM);
}

static uint32_t recursion_depth(const Activation *activation, const Method *method)
{
    uint32_t depth = 0;
    for (; activation; activation = activation->caller)
        depth += activation->method == method;
    return depth;
}

/* Arguments that are new objects or constant ones let much of a callee fold away. */
static bool has_telling_argument(const Call *call)
{
    for (uint32_t i = 0; i < call->target->argument_count; i++) {
        const Node *argument = call->arguments[i];
        if (argument->operation == IR_NEW_OBJECT ||
            (node_is_constant(argument) && argument->bound && argument->bound->hidden))
            return true;
    }
    return false;
}

static uint32_t size_allowed(const Builder *builder, const Call *call)
{
    const Graph *graph = builder->graph;
    const InliningRules *rules = graph->code->tier == TIER_QUICK ? &quick_rules : &optimizing_rules;
    int64_t option = host_job()->options.max_inline_size;
    uint32_t usual = option == OPTION_UNSET ? rules->usual_size : (uint32_t)option;
    uint32_t trivial = MIN(rules->trivial_size, usual);
    float frequency = graph->block->frequency;
    /* The last of the budget is kept for loops. */
    uint32_t budget = rules->node_budget * (frequency > 4 ? 3 : 2) / 2;
    if (graph->node_count > budget || builder->activation->depth >= rules->max_depth ||
        frequency < rules->usual_frequency)
        return trivial;
    const CompiledMethod *own = code_of(call->target, NO_LOOP);
    bool large = own && own->size > LARGE_CODE_SIZE && own->tier == TIER_OPTIMIZING && !has_telling_argument(call);
    return frequency >= rules->hot_frequency && !large && usual ? MAX(rules->hot_size, usual) : usual;
}

/* Returns why not, or NULL and the callee's flow. */
static const char *consider(Builder *builder, const Call *call, Flow **flow)
{
    const Method *target = call->target;
    if (target->kind != METHOD_BYTECODE)
        return "native method";
    if (!target->script)
        return "never executed";
    if (target->info->member.annotations & ANNOTATION_DONT_INLINE ||
        target->script->code[0].opcode == OP_RETURN_CONSTRUCTED)
        return "don't inline by annotation";
    if (builder->activation->full_depth >= MAX_FULL_DEPTH || builder->graph->node_count > MAX_FORCED_NODES)
        return "inlining too deep";
    bool forced = is_forced(target);
    uint32_t allowed = forced ? UINT16_MAX : size_allowed(builder, call);
    if (!forced && recursion_depth(builder->activation, target) > (builder->graph->code->tier == TIER_OPTIMIZING))
        return "recursive inlining is too deep";
    if (!forced && target->info->code.length > MIN(4 * allowed, MAX_WHOLE_SIZE))
        return "callee is too large";
    *flow = flow_analyze(&builder->graph->pool, target, 0);
    if (!*flow || (*flow)->irreducible)
        return "unusual control flow";
    return (*flow)->warm_size > allowed ? "callee is too large" : NULL;
}

static void print_decision(const Builder *builder, const Method *target, const char *refusal)
{
    host_printf(HOST_STDOUT, "%*s@ %u   %s (%u bytes)   %s%s\n", 28 + 2 * (int)builder->activation->full_depth, "",
                builder->activation->bci, qualified_name(target).text, target->info->code.length,
                refusal ? "failed to inline: " : "inline", refusal ? refusal : "");
}

bool try_inlining(Builder *builder, const Call *call)
{
    Method *target = call->target;
    Flow *flow = NULL;
    const char *refusal = consider(builder, call, &flow);
    if (host_job()->options.print_inlining)
        print_decision(builder, target, refusal);
    if (refusal)
        return false;

    Activation *caller = builder->activation;
    Activation callee = {.caller = caller,
                         .method = target,
                         .flow = flow,
                         .caller_state = state_at(builder, caller->bci),
                         .frame = frame_new(builder, target),
                         .returns = call->done,
                         .depth = caller->depth + !is_forced(target),
                         .full_depth = caller->full_depth + 1};
    assume_loaded(builder->graph, target->owner);
    CompiledMethod *code = builder->graph->code;
    code->has_foreign_profile |= code->tier == TIER_QUICK && target->script->profile == PROFILE_FOREIGN;
    Node **slot = callee.frame.values;
    for (uint32_t i = 0; i < target->argument_count; i++) {
        *slot = call->arguments[i];
        slot += type_slots(target->argument_types[i]);
    }
    enter_activation(builder, &callee);
    builder->activation = caller;
    return true;
}

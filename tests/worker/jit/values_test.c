/* Folding, ranges and decided tests must agree with plain evaluation: a wrong range is a missing bounds check. */
#include "tests/support/unit.h"
#include "worker/jit/ir/facts.h"

#include <string.h>

enum { GRAPHS = 3000, STEPS = 30 };

typedef struct {
    Node *node;
    int64_t value; /* Computed from the operations as they were asked for, before any folding. */
} Sample;

static uint64_t seed = 1;

static uint64_t below(uint64_t bound)
{
    return unit_random(&seed) % bound;
}

static int64_t wrapped(Kind kind, int64_t value)
{
    return kind == KIND_INT ? (int32_t)value : value;
}

/* Mostly near a power of two, where arithmetic goes wrong. */
static int64_t random_number(Kind kind)
{
    uint64_t near = ((uint64_t)1 << below(kind == KIND_INT ? 32 : 64)) + below(3) - 1;
    uint64_t choices[] = {near, -near, below(20) - 4, unit_random(&seed) >> below(64)};
    return wrapped(kind, (int64_t)choices[below(COUNT_OF(choices))]);
}

static int64_t apply(Operation operation, Kind kind, int64_t left, int64_t right)
{
    unsigned width = kind == KIND_INT ? 32 : 64;
    unsigned distance = (uint64_t)right % width;
    uint64_t bits = kind == KIND_INT ? (uint32_t)left : (uint64_t)left;
    switch (operation) {
    case IR_ADD: return left + right;
    case IR_SUBTRACT: return left - right;
    case IR_MULTIPLY: return left * right;
    case IR_DIVIDE: return (int64_t)((__int128)left / right);
    case IR_REMAINDER: return (int64_t)((__int128)left % right);
    case IR_MULTIPLY_HIGH: return (int64_t)((__int128)left * right >> width);
    case IR_MULTIPLY_HIGH_UNSIGNED: return (int64_t)((unsigned __int128)bits * (uint64_t)right >> width);
    case IR_AND: return left & right;
    case IR_OR: return left | right;
    case IR_XOR: return left ^ right;
    case IR_SHIFT_LEFT: return (int64_t)(bits << distance);
    case IR_SHIFT_RIGHT: return left >> distance;
    case IR_SHIFT_UNSIGNED: return (int64_t)(bits >> distance);
    case IR_ROTATE_RIGHT: return (int64_t)(bits >> distance | bits << (width - distance) % width);
    case IR_MINIMUM: return MIN(left, right);
    case IR_MAXIMUM: return MAX(left, right);
    case IR_NEGATE: return -left;
    case IR_CONVERT: return left;
    case IR_ZERO_EXTEND: return (uint32_t)left;
    default: UNREACHABLE();
    }
}

/* Here a parameter holds its own value. `values` has those of the nodes that come before. */
static int64_t value_of(const Node *node, const int64_t *values)
{
    return node->operation == IR_PARAMETER || node_is_constant(node) ? node->value : values[node->id];
}

static int64_t evaluate(Graph *graph, const Node *wanted)
{
    int64_t values[graph->node_count];
    for (const Node *node = graph->entry->first; node; node = node->next) {
        if (node->input_count)
            values[node->id] = wrapped(node->kind, apply(node->operation, node->kind, value_of(node->inputs[0], values),
                                                         value_of(node->inputs[node->input_count - 1], values)));
    }
    return value_of(wanted, values);
}

static Sample new_operand(Graph *graph, Kind kind, bool is_constant)
{
    int64_t value = random_number(kind);
    Node *node = is_constant ? constant_of(graph, kind, value)
                             : node_insert(graph, node_new(graph, IR_PARAMETER, kind, 0, NULL));
    node->value = value;
    return (Sample){node, value};
}

static Sample pick(Graph *graph, const Sample *samples, size_t count, Kind kind)
{
    Sample sample = samples[below(count)];
    if (below(3) == 0)
        return new_operand(graph, kind, below(4) != 0);
    if (sample.node->kind == kind)
        return sample;
    return (Sample){add_unary(graph, IR_CONVERT, kind, sample.node), wrapped(kind, sample.value)};
}

static Sample combine(Graph *graph, const Sample *samples, size_t count, Kind kind)
{
    static const Operation operations[] = {IR_ADD,        IR_SUBTRACT,    IR_MULTIPLY,      IR_DIVIDE,  IR_REMAINDER,
                                           IR_AND,        IR_OR,          IR_XOR,           IR_MINIMUM, IR_MAXIMUM,
                                           IR_SHIFT_LEFT, IR_SHIFT_RIGHT, IR_SHIFT_UNSIGNED};
    Operation operation = operations[below(COUNT_OF(operations))];
    bool shifts = operation >= IR_SHIFT_LEFT && operation <= IR_SHIFT_UNSIGNED;
    Sample left = pick(graph, samples, count, kind);
    Sample right = pick(graph, samples, count, shifts ? KIND_INT : kind);
    if ((operation == IR_DIVIDE || operation == IR_REMAINDER) && right.value == 0)
        return left;
    return (Sample){add_binary(graph, operation, left.node, right.node),
                    wrapped(kind, apply(operation, kind, left.value, right.value))};
}

/* The compiler may not know whether the test holds, but must not be wrong. It then learns the truth. */
static void check_test(Graph *graph, Sample left, Sample right)
{
    Condition condition = (1 + below(IF_ORDERED - 1)) | (below(2) ? IF_UNSIGNED : 0);
    bool less = condition & IF_UNSIGNED ? (uint64_t)left.value < (uint64_t)right.value : left.value < right.value;
    bool holds = condition & (left.value == right.value ? IF_EQUAL : less ? IF_LESS : IF_GREATER);
    Test test = {condition, left.node, right.node};
    CU_ASSERT_NOT_EQUAL_FATAL(test_decide(graph, &test), holds ? NEVER : ALWAYS);
    facts_learn(graph, holds ? test : test_negated(test));
}

TEST(what_is_known_of_random_arithmetic_is_true)
{
    memory_initialize(64 * MIB);
    for (unsigned round = 0; round < GRAPHS; round++) {
        Graph graph;
        graph_open(&graph, &(CompiledMethod){0});
        graph.expands_division = round % 2;
        Sample samples[STEPS] = {new_operand(&graph, KIND_INT, false), new_operand(&graph, KIND_LONG, false)};
        for (size_t count = 2; count < STEPS; count++) {
            Kind kind = below(2) ? KIND_INT : KIND_LONG;
            Sample sample = samples[count] = combine(&graph, samples, count, kind);
            CU_ASSERT_EQUAL_FATAL(evaluate(&graph, sample.node), sample.value);
            check_test(&graph, pick(&graph, samples, count, kind), sample);
            Sample other = samples[below(count + 1)];
            Range range = known_range(&graph, other.node);
            CU_ASSERT_FATAL(range.low <= other.value && other.value <= range.high);
        }
        pool_release(&graph.pool);
    }
}

TEST(checker_names_a_broken_rule)
{
    Graph graph;
    graph_open(&graph, &(CompiledMethod){0});
    Node *sum = add_with_constant(&graph, IR_ADD, new_operand(&graph, KIND_INT, false).node, 1);
    CU_ASSERT_PTR_NOT_NULL(strstr(graph_check(&graph), "a block that does not end once"));
    node_insert(&graph, NODE(&graph, IR_RETURN, KIND_VOID, sum));
    CU_ASSERT_PTR_NULL(graph_check(&graph));
    sum->inputs[1] = constant_long(&graph, 1);
    CU_ASSERT_PTR_NOT_NULL(strstr(graph_check(&graph), "an operand of the wrong kind"));
    pool_release(&graph.pool);
}

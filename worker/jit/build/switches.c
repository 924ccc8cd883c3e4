/* worker/jit/build/switches.c: a switch as a search over ranges of keys, with jump tables where they are dense. */
#include "worker/jit/build/builder.h"

enum { MIN_TABLE_RANGES = 6, MAX_TABLE_SPARSENESS = 6 };

/* The destination of cases that never ran. */
#define NOWHERE UINT32_MAX

/* Keys from `low` up to the next range's. */
typedef struct {
    int32_t low;
    uint32_t target;
} KeyRange;

typedef struct {
    Builder *builder;
    Node *key;
    KeyRange *ranges;
    uint32_t count;
    Path *unreached;
} Lowering;

static void add_range(Lowering *lowering, int32_t low, uint32_t target, bool prunes)
{
    Builder *builder = lowering->builder;
    if (prunes && !(builder->activation->method->script->code[target].notes & NOTE_REACHED))
        target = NOWHERE;
    if (lowering->count && lowering->ranges[lowering->count - 1].low == low)
        lowering->count--;
    if (!lowering->count || lowering->ranges[lowering->count - 1].target != target)
        lowering->ranges[lowering->count++] = (KeyRange){low, target};
}

static void go_to(Lowering *lowering, uint32_t target)
{
    if (target == NOWHERE)
        suspend(lowering->builder, &lowering->unreached);
    else
        jump_to(lowering->builder, target);
}

static float weight_of(const Lowering *lowering, uint32_t first, uint32_t end)
{
    float weight = 0;
    for (uint32_t i = first; i < end; i++)
        weight += lowering->ranges[i].target == NOWHERE ? 0.001F : 1;
    return weight;
}

/* For the ranges from `first` to `end`, which is not the last. The key is known to lie in them. */
static void build_table(Lowering *lowering, Node *index, uint32_t first, uint32_t end)
{
    Builder *builder = lowering->builder;
    Graph *graph = builder->graph;
    const KeyRange *ranges = lowering->ranges;
    uint32_t size = (uint32_t)(ranges[end].low - ranges[first].low);
    Node *node = NODE(graph, IR_SWITCH, KIND_VOID, index);
    node->table = pool_allocate(&graph->pool, sizeof(JumpTable) + size * sizeof(uint16_t));
    Block *from = graph->block;
    finish_block(builder, node);

    uint32_t *targets = POOL_NEW(&graph->pool, uint32_t, end - first);
    Path **paths = POOL_NEW(&graph->pool, Path *, end - first);
    float unit = from->frequency / weight_of(lowering, first, end);
    for (uint32_t i = first; i < end; i++) {
        uint32_t successor = 0;
        while (successor < from->successor_count && targets[successor] != ranges[i].target)
            successor++;
        if (successor == from->successor_count) {
            targets[successor] = ranges[i].target;
            paths[successor] = path_from(builder, from, 0);
        }
        paths[successor]->block->frequency += unit * weight_of(lowering, i, i + 1);
        for (int32_t key = ranges[i].low; key < ranges[i + 1].low; key++)
            node->table->successors[node->table->count++] = (uint16_t)successor;
    }
    for (uint32_t i = 0; i < from->successor_count; i++) {
        resume(builder, paths[i]);
        go_to(lowering, targets[i]);
    }
}

/* Splits off the keys of the ranges from `first` to `end`, with one unsigned comparison. Returns the key's offset. */
static Node *split_inside(Lowering *lowering, uint32_t first, uint32_t end, Path **outside)
{
    Graph *graph = lowering->builder->graph;
    int32_t low = lowering->ranges[first].low;
    int32_t size = lowering->ranges[end].low - low;
    Node *offset = add_with_constant(graph, IR_ADD, lowering->key, -(int64_t)low);
    Test test = size == 1 ? (Test){IF_EQUAL, lowering->key, constant_int(graph, low)}
                          : (Test){IF_BELOW, offset, constant_int(graph, size)};
    split(lowering->builder, test, weight_of(lowering, first, end) / weight_of(lowering, first - 1, end + 1), outside);
    return offset;
}

static void build_search(Lowering *lowering, uint32_t first, uint32_t end)
{
    Builder *builder = lowering->builder;
    const KeyRange *ranges = lowering->ranges;
    uint32_t count = end - first;
    if (!builder->graph->block || graph_has_failed(builder->graph))
        return;
    if (count == 1) {
        go_to(lowering, ranges[first].target);
        return;
    }
    Path *rest = NULL;
    int64_t span = (int64_t)ranges[end - 1].low - ranges[first + 1].low;
    bool dense =
        count >= MIN_TABLE_RANGES && span <= (int64_t)count * MAX_TABLE_SPARSENESS && !node_is_constant(lowering->key);
    if (dense || (count == 3 && ranges[first].target == ranges[end - 1].target)) {
        Node *offset = split_inside(lowering, first + 1, end - 1, &rest);
        if (builder->graph->block && dense)
            build_table(lowering, offset, first + 1, end - 1);
        go_to(lowering, ranges[first + 1].target);
        merge(builder, rest, NULL);
        if (ranges[first].target != ranges[end - 1].target) {
            rest = NULL;
            split(builder, (Test){IF_LESS, lowering->key, constant_int(builder->graph, ranges[first + 1].low)}, 0.5F,
                  &rest);
            go_to(lowering, ranges[first].target);
            merge(builder, rest, NULL);
        }
        go_to(lowering, ranges[end - 1].target);
        return;
    }
    uint32_t middle = first + count / 2;
    Test below = {IF_LESS, lowering->key, constant_int(builder->graph, ranges[middle].low)};
    split(builder, below, weight_of(lowering, first, middle) / weight_of(lowering, first, end), &rest);
    build_search(lowering, first, middle);
    merge(builder, rest, NULL);
    build_search(lowering, middle, end);
}

void build_switch(Builder *builder)
{
    const Activation *activation = builder->activation;
    SwitchTable table = bytecode_switch(activation->method->info->code.bytes, activation->bci);
    FrameState *before = state_before(builder);
    Lowering lowering = {.builder = builder, .key = pop(builder)};
    lowering.ranges = POOL_NEW(&builder->graph->pool, KeyRange, 2 * table.count + 1);

    bool has_run = false;
    for (uint32_t i = 0; i < activation->flow_block->normal_count; i++)
        has_run |= activation->method->script->code[activation->flow_block->successors[i]->start].notes & NOTE_REACHED;
    bool prunes = builder->prunes && has_run && !node_is_constant(lowering.key);
    add_range(&lowering, INT32_MIN, table.default_target, prunes);
    for (uint32_t i = 0; i < table.count; i++) {
        int32_t key = switch_key(&table, i);
        add_range(&lowering, key, switch_target(&table, i), prunes);
        if (key != INT32_MAX)
            add_range(&lowering, key + 1, table.default_target, prunes);
    }
    build_search(&lowering, 0, lowering.count);
    merge(builder, lowering.unreached, NULL);
    if (builder->graph->block)
        trap(builder, TRAP_UNREACHED, before);
}

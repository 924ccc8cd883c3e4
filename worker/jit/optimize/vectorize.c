/* worker/jit/optimize/vectorize.c: counted loops over arrays, several rounds at a time.
 * A loop qualifies once nothing is left in it that can trap, so every access of every round is known to be in bounds.
 */
#include "worker/jit/ir/vector.h"
#include "worker/jit/optimize/counted.h"
#include "worker/jit/optimize/passes.h"

/* Shorter loops spend more on the way in and in their remainder than they gain. */
#define MIN_VECTOR_TRIPS 12.0F

enum { MAX_BODY = 64, MAX_INPUTS = 48, MAX_ACCUMULATORS = 4, NO_STEP = UINT8_MAX };

typedef struct {
    Graph *graph;
    CountedLoop counted;
    VectorLoop *plan;
    Node *body[MAX_BODY];
    uint8_t body_steps[MAX_BODY];
    uint32_t body_count;
    Node *inputs[MAX_INPUTS];
    uint32_t input_count;
    Node *accumulator;
    BasicType narrow_lanes; /* If set, ints are computed in lanes of this type, whose upper bits nothing needs. */
    bool stores;
    bool failed;
} Vectorizer;

static bool is_access(const Node *node)
{
    return node->operation == IR_LOAD_ELEMENT || node->operation == IR_STORE_ELEMENT;
}

/* The header only tests the counter, and the rest is one straight run. */
static bool gather_body(Vectorizer *vectorizer)
{
    const Loop *loop = vectorizer->counted.loop;
    FOR_EACH_BLOCK_IN(block, loop) {
        if (block->last->operation != (block == loop->header ? IR_BRANCH : IR_JUMP))
            return false;
        for (Node *node = block->first; node != block->last; node = node->next) {
            vectorizer->stores |= node->operation == IR_STORE_ELEMENT;
            bool fits =
                node->operation == IR_PHI || node_has(node, IS_VALUE) || (is_access(node) && block != loop->header);
            if (!fits || node->kind == KIND_REF || node->type == TYPE_REFERENCE || vectorizer->body_count == MAX_BODY)
                return false;
            vectorizer->body[vectorizer->body_count++] = node;
        }
    }
    return true;
}

static uint32_t uses_in_body(const Vectorizer *vectorizer, const Node *value, Node **user)
{
    uint32_t uses = 0;
    for (uint32_t i = 0; i < vectorizer->body_count; i++) {
        for (uint32_t k = 0; k < vectorizer->body[i]->input_count; k++) {
            if (vectorizer->body[i]->inputs[k] == value) {
                *user = vectorizer->body[i];
                uses++;
            }
        }
    }
    return uses;
}

/* The accumulator must pass through one kind of integer operation that may be reordered, and serve nothing else. */
static bool find_reduction(Vectorizer *vectorizer)
{
    Node *phi = vectorizer->accumulator;
    Node *user = NULL;
    for (Node *value = phi; user != phi; value = user) {
        if (uses_in_body(vectorizer, value, &user) != 1 || kind_is_floating(phi->kind))
            return false;
        Operation operation = user->operation == IR_SUBTRACT && user->inputs[0] == value ? IR_ADD : user->operation;
        bool reorders = operation == IR_ADD || (operation >= IR_AND && operation <= IR_XOR) ||
                        operation == IR_MINIMUM || operation == IR_MAXIMUM;
        if (user != phi && (!reorders || (value != phi && operation != vectorizer->plan->reduction)))
            return false;
        if (user != phi)
            vectorizer->plan->reduction = operation;
    }
    return true;
}

static BasicType lane_type(const Vectorizer *vectorizer, Kind kind)
{
    static const BasicType types[] = {[KIND_INT] = TYPE_INT,
                                      [KIND_LONG] = TYPE_LONG,
                                      [KIND_FLOAT] = TYPE_FLOAT,
                                      [KIND_DOUBLE] = TYPE_DOUBLE,
                                      [KIND_REF] = TYPE_REFERENCE};
    return kind == KIND_INT && vectorizer->narrow_lanes ? vectorizer->narrow_lanes : types[kind];
}

static uint8_t input_number(Vectorizer *vectorizer, Node *value)
{
    uint32_t number = 1;
    while (number < vectorizer->input_count && vectorizer->inputs[number] != value)
        number++;
    if (number == MAX_INPUTS)
        vectorizer->failed = true;
    else if (number == vectorizer->input_count)
        vectorizer->inputs[vectorizer->input_count++] = value;
    return (uint8_t)number;
}

/* Until registers are assigned, operands name steps. */
static uint8_t add_step(Vectorizer *vectorizer, VectorStep step)
{
    VectorLoop *plan = vectorizer->plan;
    for (uint32_t i = 0; vector_step_is_setup(&step) && i < plan->step_count; i++) {
        if (plan->steps[i].operation == step.operation && plan->steps[i].detail == step.detail)
            return (uint8_t)i;
    }
    vectorizer->failed |= plan->step_count == MAX_VECTOR_STEPS;
    if (vectorizer->failed)
        return 0;
    plan->steps[plan->step_count] = step;
    return (uint8_t)plan->step_count++;
}

static uint8_t add_setup(Vectorizer *vectorizer, Operation operation, Node *value)
{
    return add_step(vectorizer, (VectorStep){.operation = operation,
                                             .type = lane_type(vectorizer, value->kind),
                                             .detail = input_number(vectorizer, value)});
}

static uint8_t add_shift(Vectorizer *vectorizer, Operation operation, BasicType type, uint8_t value, int64_t distance)
{
    return add_step(vectorizer, (VectorStep){.operation = operation,
                                             .type = type,
                                             .operands = {value},
                                             .operand_count = 1,
                                             .detail = (int32_t)distance});
}

static uint8_t add_pair(Vectorizer *vectorizer, Operation operation, BasicType type, uint8_t left, uint8_t right)
{
    return add_step(vectorizer,
                    (VectorStep){.operation = operation, .type = type, .operands = {left, right}, .operand_count = 2});
}

static uint8_t step_for(Vectorizer *vectorizer, Node *value);

static uint8_t add_constant(Vectorizer *vectorizer, Kind kind, int64_t bits)
{
    return step_for(vectorizer, constant_of(vectorizer->graph, kind, bits));
}

static uint8_t add_conversion(Vectorizer *vectorizer, Operation operation, BasicType to, BasicType from, uint8_t value)
{
    return add_step(
        vectorizer,
        (VectorStep){.operation = operation, .type = to, .other = from, .operands = {value}, .operand_count = 1});
}

/* All ones in each lane of longs that is negative. */
static uint8_t add_long_sign(Vectorizer *vectorizer, uint8_t value)
{
    uint8_t bit = add_shift(vectorizer, IR_SHIFT_UNSIGNED, TYPE_LONG, value, 63);
    return add_pair(vectorizer, IR_SUBTRACT, TYPE_LONG, add_constant(vectorizer, KIND_LONG, 0), bit);
}

static uint8_t rewrite_shift(Vectorizer *vectorizer, Operation operation, BasicType type, uint8_t value, Node *distance)
{
    if (operation == IR_SHIFT_RIGHT && type == TYPE_LONG) {
        uint8_t sign = add_long_sign(vectorizer, value);
        value = rewrite_shift(vectorizer, IR_SHIFT_UNSIGNED, type, add_pair(vectorizer, IR_XOR, type, value, sign),
                              distance);
        return add_pair(vectorizer, IR_XOR, type, value, sign);
    }
    if (node_is_constant(distance))
        return add_shift(vectorizer, operation, type, value, distance->value);
    uint8_t whole = step_for(vectorizer, distance);
    uint8_t low =
        add_pair(vectorizer, IR_AND, TYPE_INT, whole, add_constant(vectorizer, KIND_INT, type == TYPE_LONG ? 63 : 31));
    if (type == TYPE_LONG)
        low = add_conversion(vectorizer, IR_ZERO_EXTEND, TYPE_LONG, TYPE_INT, low);
    return add_pair(vectorizer, operation, type, value, low);
}

static bool is_widened_int(const Node *node)
{
    return node->operation == IR_CONVERT && node->inputs[0]->kind == KIND_INT;
}

/* What a division by a constant has become: bits from the 32nd up of an int times an unsigned one. Returns NO_STEP for
 * any other conversion. */
static uint8_t rewrite_high_product(Vectorizer *vectorizer, const Node *conversion)
{
    const Node *shift = conversion->inputs[0];
    if (conversion->kind != KIND_INT || shift->kind != KIND_LONG || shift->operation != IR_SHIFT_RIGHT ||
        !node_is_constant(shift->inputs[1]) || shift->inputs[1]->value < 32 ||
        shift->inputs[0]->operation != IR_MULTIPLY)
        return NO_STEP;
    const Node *wide = shift->inputs[0]->inputs[0];
    const Node *factor = shift->inputs[0]->inputs[1];
    if ((!is_widened_int(wide) && wide->operation != IR_ZERO_EXTEND) || !node_is_constant(factor) ||
        factor->value <= INT32_MAX || factor->value > UINT32_MAX)
        return NO_STEP;
    bool is_signed = is_widened_int(wide);
    uint8_t value = step_for(vectorizer, wide->inputs[0]);
    uint8_t high = add_pair(vectorizer, is_signed ? IR_MULTIPLY_HIGH : IR_MULTIPLY_HIGH_UNSIGNED, TYPE_INT, value,
                            add_constant(vectorizer, KIND_INT, (int32_t)factor->value));
    /* The factor has its top bit set, so a signed product lacks one value. */
    if (is_signed)
        high = add_pair(vectorizer, IR_ADD, TYPE_INT, high, value);
    return add_shift(vectorizer, IR_SHIFT_RIGHT, TYPE_INT, high, shift->inputs[1]->value - 32);
}

/* Operations that are other vector operations in disguise. Returns NO_STEP for the rest. */
static uint8_t rewrite(Vectorizer *vectorizer, const Node *node, BasicType type, uint8_t first)
{
    int64_t sign = node->kind == KIND_FLOAT ? INT32_MIN : INT64_MIN;
    if (node->operation == IR_NARROW) {
        int64_t spare = 32 - (8 << type_size_shift(node->type));
        if (type_size_shift(node->type) >= type_size_shift(type))
            return first;
        Operation back = node->type == TYPE_CHAR ? IR_SHIFT_UNSIGNED : IR_SHIFT_RIGHT;
        return add_shift(vectorizer, back, type, add_shift(vectorizer, IR_SHIFT_LEFT, type, first, spare), spare);
    }
    if (node->operation == IR_ROTATE_RIGHT) {
        int64_t distance = node->inputs[1]->value;
        uint8_t low = add_shift(vectorizer, IR_SHIFT_UNSIGNED, type, first, distance);
        return add_pair(
            vectorizer, IR_OR, type, low,
            add_shift(vectorizer, IR_SHIFT_LEFT, type, first, (kind_is_wide(node->kind) ? 64 : 32) - distance));
    }
    if (node->operation >= IR_SHIFT_LEFT && node->operation <= IR_SHIFT_UNSIGNED)
        return rewrite_shift(vectorizer, node->operation, type, first, node->inputs[1]);
    if (kind_is_floating(node->kind) && (node->operation == IR_NEGATE || node->operation == IR_ABSOLUTE)) {
        uint8_t mask = add_constant(vectorizer, node->kind, node->operation == IR_NEGATE ? sign : ~sign);
        return add_pair(vectorizer, node->operation == IR_NEGATE ? IR_XOR : IR_AND, type, first, mask);
    }
    if (node->operation == IR_ABSOLUTE && type == TYPE_LONG) {
        uint8_t signs = add_long_sign(vectorizer, first);
        return add_pair(vectorizer, IR_SUBTRACT, type, add_pair(vectorizer, IR_XOR, type, first, signs), signs);
    }
    if (node->operation == IR_NEGATE)
        return add_pair(vectorizer, IR_SUBTRACT, type, add_constant(vectorizer, node->kind, 0), first);
    if (node->operation == IR_COUNT_ONES && node->inputs[0]->kind == KIND_LONG) {
        uint8_t counts = add_conversion(vectorizer, IR_COUNT_ONES, TYPE_LONG, TYPE_LONG, first);
        return add_conversion(vectorizer, IR_CONVERT, TYPE_INT, TYPE_LONG, counts);
    }
    return node->operation == IR_REINTERPRET ? first : NO_STEP;
}

static uint8_t add_operation(Vectorizer *vectorizer, const Node *node)
{
    uint8_t rewritten = node->operation == IR_CONVERT ? rewrite_high_product(vectorizer, node) : NO_STEP;
    if (rewritten != NO_STEP)
        return rewritten;
    VectorStep step = {.operation = node->operation,
                       .type = lane_type(vectorizer, node->kind),
                       .other = lane_type(vectorizer, node->inputs[0]->kind),
                       .condition = node->condition,
                       .operands = {step_for(vectorizer, node->inputs[0])},
                       .operand_count = (uint8_t)node->input_count,
                       .detail = (int32_t)node->value};
    rewritten = rewrite(vectorizer, node, step.type, step.operands[0]);
    if (rewritten != NO_STEP)
        return rewritten;
    for (uint32_t i = 1; i < node->input_count; i++)
        step.operands[i] = step_for(vectorizer, node->inputs[i]);
    if (node->operation == IR_MULTIPLY && node->kind == KIND_LONG && is_widened_int(node->inputs[0]) &&
        is_widened_int(node->inputs[1]))
        step.other = TYPE_INT;
    return add_step(vectorizer, step);
}

static uint8_t step_for(Vectorizer *vectorizer, Node *value)
{
    if (is_invariant(vectorizer->counted.loop, value))
        return add_setup(vectorizer, VECTOR_BROADCAST, value);
    if (value->operation == IR_PHI) {
        vectorizer->failed |= value != vectorizer->accumulator && value != vectorizer->counted.counter;
        return add_setup(vectorizer, value == vectorizer->accumulator ? VECTOR_ACCUMULATOR : VECTOR_COUNTER,
                         value->inputs[0]);
    }
    uint32_t index = 0;
    while (vectorizer->body[index] != value)
        index++;
    if (vectorizer->body_steps[index] == NO_STEP)
        vectorizer->body_steps[index] = add_operation(vectorizer, value);
    return vectorizer->body_steps[index];
}

static int32_t stream_for(Vectorizer *vectorizer, const Node *access)
{
    VectorLoop *plan = vectorizer->plan;
    int64_t scale;
    /* Hoisting has left such a load in the loop because a store might reach it. */
    bool is_fixed = access->operation == IR_LOAD_ELEMENT && is_invariant(vectorizer->counted.loop, access->inputs[1]) &&
                    type_size_shift(access->type) == type_size_shift(lane_type(vectorizer, access->kind));
    if (!is_invariant(vectorizer->counted.loop, access->inputs[0]) ||
        !counted_scale_of(&vectorizer->counted, access->inputs[1], &scale) || (scale != 1 && !is_fixed)) {
        vectorizer->failed = true;
        return 0;
    }
    VectorStream stream = {
        input_number(vectorizer, access->inputs[0]),
        input_number(vectorizer, counted_first_value(vectorizer->graph, &vectorizer->counted, access->inputs[1])),
        access->type, is_fixed};
    uint32_t number = 0;
    while (number < plan->stream_count &&
           (plan->streams[number].array != stream.array || plan->streams[number].index != stream.index ||
            plan->streams[number].is_fixed != is_fixed))
        number++;
    if (number == MAX_VECTOR_STREAMS)
        vectorizer->failed = true;
    else if (number == plan->stream_count)
        plan->streams[plan->stream_count++] = stream;
    return (int32_t)number;
}

/* Accesses keep their order; all else is made when something needs it. */
static void plan_steps(Vectorizer *vectorizer)
{
    for (uint32_t i = 0; i < vectorizer->body_count; i++) {
        const Node *node = vectorizer->body[i];
        if (!is_access(node))
            continue;
        VectorStep step = {
            .operation = node->operation, .type = lane_type(vectorizer, kind_of_type(node->type)), .other = node->type};
        step.detail = stream_for(vectorizer, node);
        if (node->operation == IR_STORE_ELEMENT)
            step.operands[step.operand_count++] = step_for(vectorizer, node->inputs[2]);
        vectorizer->body_steps[i] = add_step(vectorizer, step);
    }
    if (vectorizer->accumulator) {
        vectorizer->plan->accumulator = step_for(vectorizer, vectorizer->accumulator);
        vectorizer->plan->accumulated = step_for(vectorizer, vectorizer->accumulator->inputs[1]);
    }
}

static bool assign_registers(VectorLoop *plan, bool accumulates)
{
    uint32_t last_use[MAX_VECTOR_STEPS] = {0};
    uint32_t taken = 0;
    for (uint32_t i = 0; i < plan->step_count; i++) {
        for (uint32_t k = 0; k < plan->steps[i].operand_count; k++)
            last_use[plan->steps[i].operands[k]] = i;
        if (vector_step_is_setup(&plan->steps[i]) && plan->register_count < MAX_VECTOR_REGISTERS)
            taken |= 1U << (plan->steps[i].result = (uint8_t)plan->register_count++);
    }
    for (uint32_t i = 0; i < plan->step_count && plan->register_count < MAX_VECTOR_REGISTERS; i++) {
        VectorStep *step = &plan->steps[i];
        for (uint32_t k = 0; k < step->operand_count; k++) {
            const VectorStep *source = &plan->steps[step->operands[k]];
            if (last_use[step->operands[k]] == i && !vector_step_is_setup(source))
                taken &= ~(1U << source->result);
            step->operands[k] = source->result;
        }
        if (vector_step_is_setup(step) || step->operation == IR_STORE_ELEMENT)
            continue;
        step->result = accumulates && i == plan->accumulated ? plan->steps[plan->accumulator].result
                                                             : (uint8_t)__builtin_ctz(~taken);
        taken |= 1U << step->result;
        plan->register_count = MAX(plan->register_count, step->result + 1U);
    }
    plan->accumulator = plan->steps[plan->accumulator].result;
    return plan->register_count < MAX_VECTOR_REGISTERS;
}

static bool try_planning(Vectorizer *vectorizer, BasicType narrow_lanes)
{
    VectorLoop *plan = vectorizer->plan;
    *plan = (VectorLoop){.falls = plan->falls, .reduction = plan->reduction};
    vectorizer->narrow_lanes = narrow_lanes;
    vectorizer->input_count = 1;
    vectorizer->failed = false;
    __builtin_memset(vectorizer->body_steps, NO_STEP, sizeof vectorizer->body_steps);
    plan_steps(vectorizer);
    unsigned widest = 0;
    for (uint32_t i = 0; i < plan->step_count; i++)
        widest = MAX(widest, type_size_shift(plan->steps[i].type));
    plan->lanes = VECTOR_BYTES >> widest;
    for (uint32_t i = 0; i < plan->step_count; i++)
        vectorizer->failed |= !vector_step_is_supported(&plan->steps[i], plan->lanes) ||
                              (narrow_lanes && plan->steps[i].type != narrow_lanes);
    return !vectorizer->failed && plan->stream_count && assign_registers(plan, vectorizer->accumulator);
}

/* How far `to` lies beyond `from` in the counter's direction. */
static Node *along(const Vectorizer *vectorizer, Node *from, Node *to)
{
    bool falls = vectorizer->plan->falls;
    return add_binary(vectorizer->graph, IR_SUBTRACT, falls ? from : to, falls ? to : from);
}

/* How many of `rounds` may run in vectors if both streams are of one array. None may where a later access of one round
 * touches what an earlier access of a following round in the same vector does; nor from the store to a fixed element
 * on. */
static Node *rounds_in_one_array(const Vectorizer *vectorizer, VectorStream early, VectorStream late, Node *rounds)
{
    Graph *graph = vectorizer->graph;
    int32_t lanes = (int32_t)vectorizer->plan->lanes;
    if (early.is_fixed)
        return rounds_in_one_array(vectorizer, late, early, rounds);
    Node *distance = along(vectorizer, vectorizer->inputs[early.index], vectorizer->inputs[late.index]);
    if (late.is_fixed) {
        Node *before = add_unary(graph, IR_ZERO_EXTEND, KIND_LONG, add_with_constant(graph, IR_AND, distance, -lanes));
        return add_binary(graph, IR_MINIMUM, rounds, before);
    }
    Test near = {IF_BELOW, add_with_constant(graph, IR_ADD, distance, -1), constant_int(graph, lanes - 1)};
    return add_select(graph, near, constant_long(graph, 0), rounds);
}

static Node *unless_overlapping(const Vectorizer *vectorizer, Node *rounds)
{
    const VectorLoop *plan = vectorizer->plan;
    for (const VectorStep *late = plan->steps; late < plan->steps + plan->step_count; late++) {
        for (const VectorStep *early = plan->steps; early < late; early++) {
            bool accesses = early->operation >= IR_LOAD_ELEMENT && late->operation >= IR_LOAD_ELEMENT;
            if (!accesses || early->other != late->other ||
                (early->operation != IR_STORE_ELEMENT && late->operation != IR_STORE_ELEMENT))
                continue;
            VectorStream first = plan->streams[early->detail];
            VectorStream second = plan->streams[late->detail];
            Test same = {IF_EQUAL, vectorizer->inputs[first.array], vectorizer->inputs[second.array]};
            rounds =
                add_select(vectorizer->graph, same, rounds_in_one_array(vectorizer, first, second, rounds), rounds);
        }
    }
    return rounds;
}

static bool loop_qualifies(Vectorizer *vectorizer)
{
    const CountedLoop *counted = &vectorizer->counted;
    const Block *header = counted->loop->header;
    bool steps_by_one = counted->counter && (node_equals(counted->stride, 1) || node_equals(counted->stride, -1));
    return steps_by_one && counted->counter->kind == KIND_INT && !counted->tests_next &&
           header->predecessor_count == 2 &&
           header->frequency >= MIN_VECTOR_TRIPS * header->predecessors[0]->frequency && gather_body(vectorizer);
}

static bool plan_pass(Vectorizer *vectorizer, Node *accumulator)
{
    vectorizer->accumulator = accumulator;
    vectorizer->plan = POOL_NEW(&vectorizer->graph->pool, VectorLoop, 1);
    vectorizer->plan->falls = vectorizer->counted.stride->value < 0;
    if (accumulator)
        return find_reduction(vectorizer) && try_planning(vectorizer, 0);
    return try_planning(vectorizer, TYPE_BYTE) || try_planning(vectorizer, TYPE_SHORT) || try_planning(vectorizer, 0);
}

/* A vector loop has one accumulator, so a loop with several, which must then store nothing, gets a pass for each.
 * Returns how many passes there are, or zero. */
static uint32_t plan_passes(const Vectorizer *loop, Vectorizer passes[MAX_ACCUMULATORS])
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < loop->body_count; i++) {
        Node *node = loop->body[i];
        if (node->operation != IR_PHI || node == loop->counted.counter)
            continue;
        if (count == (loop->stores ? 1 : MAX_ACCUMULATORS))
            return 0;
        passes[count] = *loop;
        if (!plan_pass(&passes[count++], node))
            return 0;
    }
    if (count)
        return count;
    passes[0] = *loop;
    return plan_pass(passes, NULL);
}

static void add_pass(Vectorizer *vectorizer, Node *rounds)
{
    Graph *graph = vectorizer->graph;
    vectorizer->inputs[0] = rounds;
    Kind kind = vectorizer->accumulator ? vectorizer->accumulator->kind : KIND_VOID;
    Node *node = node_insert(graph, node_new(graph, IR_VECTOR_LOOP, kind, vectorizer->input_count, vectorizer->inputs));
    node->vector = vectorizer->plan;
    if (vectorizer->accumulator)
        vectorizer->accumulator->inputs[0] = node;
}

static void vectorize_loop(Graph *graph, Loop *loop)
{
    Vectorizer vectorizer = {.graph = graph, .counted = counted_loop_find(loop)};
    Vectorizer passes[MAX_ACCUMULATORS];
    Block *preheader = loop->header->predecessors[0];
    graph_move_to(graph, preheader, preheader->last);
    uint32_t count = loop_qualifies(&vectorizer) ? plan_passes(&vectorizer, passes) : 0;
    if (!count)
        return;
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < count; i++)
        lanes = MAX(lanes, passes[i].plan->lanes);
    const CountedLoop *counted = &vectorizer.counted;
    Node *rounds = along(passes, add_unary(graph, IR_CONVERT, KIND_LONG, counted->first),
                         add_unary(graph, IR_CONVERT, KIND_LONG, counted->limit));
    rounds = add_with_constant(graph, IR_AND, add_with_constant(graph, IR_MAXIMUM, rounds, 0), -(int64_t)lanes);
    rounds = unless_overlapping(passes, rounds);
    if (node_equals(rounds, 0))
        return;
    for (uint32_t i = 0; i < count; i++)
        add_pass(&passes[i], rounds);
    counted->counter->inputs[0] = add_binary(graph, passes->plan->falls ? IR_SUBTRACT : IR_ADD, counted->first,
                                             add_unary(graph, IR_CONVERT, KIND_INT, rounds));
}

void vectorize_loops(Graph *graph)
{
    for (Loop *loop = graph->loops; loop; loop = loop->next) {
        if (!loop->has_inner)
            vectorize_loop(graph, loop);
    }
    graph_clean(graph);
}

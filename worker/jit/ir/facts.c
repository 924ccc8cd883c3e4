#include "worker/jit/ir/facts.h"

#include "worker/link/link.h"

/* These bound the cost of a question. The newest facts come first. */
enum { MAX_FACTS_READ = 24, MAX_RANGE_DEPTH = 4 };

/* The first fact from `fact` on that holds at the cursor. */
static const Fact *holding(const Graph *graph, const Fact *fact, unsigned *budget)
{
    for (; fact && *budget; fact = fact->next) {
        --*budget;
        if (block_dominates(fact->block, graph->block))
            return fact;
    }
    return NULL;
}

#define FOR_EACH_FACT(variable, graph, node)                                       \
    unsigned budget_ = MAX_FACTS_READ;                                             \
    for (const Fact *variable = holding(graph, (node)->facts, &budget_); variable; \
         variable = holding(graph, variable->next, &budget_))

static void attach(Graph *graph, Node *node, Fact fact)
{
    if (node_is_constant(node))
        return;
    fact.next = node->facts;
    fact.block = graph->block;
    node->facts = POOL_NEW(&graph->pool, Fact, 1);
    *node->facts = fact;
}

void facts_forget(Graph *graph)
{
    values_forget(graph);
    FOR_EACH_BLOCK(block, graph) {
        for (Node *node = block->first; node; node = node->next)
            node->facts = NULL;
    }
}

/* ---- Classes ---- */

bool class_is_exact(const Class *class)
{
    while (class->component)
        class = class->component;
    return class->access & ACC_FINAL || !class->file;
}

void facts_learn_class(Graph *graph, Node *reference, Class *class, bool exact)
{
    attach(graph, reference, (Fact){.class = class, .exact = exact || class_is_exact(class)});
}

bool known_non_null(const Graph *graph, const Node *reference)
{
    if (reference->flags & NODE_NON_NULL)
        return true;
    FOR_EACH_FACT(fact, graph, reference) {
        if (fact->other &&
            (fact->condition == IF_NOT_EQUAL ? node_equals(fact->other, 0) : fact->other->flags & NODE_NON_NULL))
            return true;
    }
    return false;
}

Class *known_exact_class(const Graph *graph, const Node *reference)
{
    if (reference->bound && (reference->flags & NODE_EXACT || class_is_exact(reference->bound)))
        return reference->bound;
    FOR_EACH_FACT(fact, graph, reference) {
        if (fact->exact)
            return fact->class;
    }
    return NULL;
}

Class *known_class(const Graph *graph, const Node *reference)
{
    Class *best = reference->bound;
    FOR_EACH_FACT(fact, graph, reference) {
        if (fact->class && !class_is_interface(fact->class) && (!best || class_is_subtype(fact->class, best)))
            best = fact->class;
    }
    return best;
}

Class *known_element_class(const Graph *graph, const Node *reference)
{
    const Class *class = known_class(graph, reference);
    return class && class->shape == SHAPE_REFERENCE_ARRAY && !class_is_interface(class->component) ? class->component
                                                                                                   : NULL;
}

static bool is_plain_class(const Class *class)
{
    return class->file && !class_is_interface(class);
}

static Truth instance_given(Class *known, bool exact, Class *class)
{
    if (class_is_subtype(known, class))
        return ALWAYS;
    bool unrelated = is_plain_class(known) && is_plain_class(class) && !class_is_subtype(class, known);
    return exact || unrelated ? NEVER : SOMETIMES;
}

Truth known_instance(const Graph *graph, const Node *reference, Class *class)
{
    if (!class->super && is_plain_class(class))
        return ALWAYS;
    Truth truth = SOMETIMES;
    if (reference->bound)
        truth =
            instance_given(reference->bound, reference->flags & NODE_EXACT || class_is_exact(reference->bound), class);
    FOR_EACH_FACT(fact, graph, reference) {
        if (truth == SOMETIMES && fact->class)
            truth = instance_given(fact->class, fact->exact, class);
    }
    return truth;
}

Test test_subtype(Graph *graph, Node *class, Class *super)
{
    Node *id = constant_class(graph, super);
    if (class_is_exact(super))
        return (Test){IF_EQUAL, class, id};
    if (super->depth < DISPLAY_DEPTH) {
        size_t offset = offsetof(Class, display) + super->depth * sizeof(ClassId);
        return (Test){IF_EQUAL, add_metadata(graph, class, offset, TYPE_INT), id};
    }
    return (Test){IF_NOT_EQUAL, add_binary(graph, IR_IS_SUBTYPE, class, id), constant_int(graph, 0)};
}

/* A test that test_subtype made about an object's class, or its negation. */
typedef struct {
    Node *object;
    Class *class;
    bool exact;
    bool negated;
} ClassTest;

static bool is_display_load(const Node *node)
{
    return node->operation == IR_METADATA &&
           (uint64_t)node->value - offsetof(Class, display) < DISPLAY_DEPTH * sizeof(ClassId);
}

static bool as_class_test(Test test, ClassTest *result)
{
    const Node *left = test.left;
    if (!node_is_constant(test.right) || (test.condition != IF_EQUAL && test.condition != IF_NOT_EQUAL))
        return false;
    const Node *class = left;
    const Node *wanted = test.right;
    bool negated = test.condition == IF_NOT_EQUAL;
    if (left->operation == IR_IS_SUBTYPE && wanted->value == 0) {
        class = left->inputs[0];
        wanted = left->inputs[1];
        negated = !negated;
    } else if (is_display_load(left)) {
        class = left->inputs[0];
    }
    if (class->operation != IR_CLASS_OF || !node_is_constant(wanted) || !wanted->value)
        return false;
    *result = (ClassTest){class->inputs[0], class_at((ClassId)wanted->value), class == left, negated};
    return true;
}

/* ---- Ranges ---- */

static Range whole_range(Kind kind)
{
    return kind == KIND_INT ? (Range){INT32_MIN, INT32_MAX} : (Range){INT64_MIN, INT64_MAX};
}

static Range type_range(BasicType type, Kind kind)
{
    switch (type) {
    case TYPE_BOOLEAN: return (Range){0, 1};
    case TYPE_BYTE: return (Range){INT8_MIN, INT8_MAX};
    case TYPE_CHAR: return (Range){0, UINT16_MAX};
    case TYPE_SHORT: return (Range){INT16_MIN, INT16_MAX};
    default: return whole_range(kind);
    }
}

/* The range from `low` to `high`, or the whole of `kind` if arithmetic would have wrapped. */
static Range unless_wrapped(Kind kind, __int128 low, __int128 high)
{
    Range whole = whole_range(kind);
    return low < whole.low || high > whole.high ? whole : (Range){(int64_t)low, (int64_t)high};
}

static Range product_range(Kind kind, Range left, Range right)
{
    __int128 first = (__int128)left.low * right.low;
    __int128 second = (__int128)left.low * right.high;
    __int128 third = (__int128)left.high * right.low;
    __int128 fourth = (__int128)left.high * right.high;
    return unless_wrapped(kind, MIN(MIN(first, second), MIN(third, fourth)),
                          MAX(MAX(first, second), MAX(third, fourth)));
}

static Range shift_range(const Node *node, Range left, Range distance)
{
    int64_t width = node->kind == KIND_INT ? 32 : 64;
    bool arithmetic = node->operation == IR_SHIFT_RIGHT || (node->operation == IR_SHIFT_UNSIGNED && left.low >= 0);
    if (distance.low != distance.high || distance.low <= 0 || distance.low >= width)
        return arithmetic ? (Range){MIN(left.low, 0), MAX(left.high, 0)} : whole_range(node->kind);
    if (arithmetic)
        return (Range){left.low >> distance.low, left.high >> distance.low};
    if (node->operation == IR_SHIFT_UNSIGNED)
        return (Range){0, whole_range(node->kind).high >> (distance.low - 1)};
    return unless_wrapped(node->kind, left.low * ((__int128)1 << distance.low),
                          left.high * ((__int128)1 << distance.low));
}

static Range binary_range(const Node *node, Range left, Range right)
{
    Kind kind = node->kind;
    switch (node->operation) {
    case IR_ADD: return unless_wrapped(kind, (__int128)left.low + right.low, (__int128)left.high + right.high);
    case IR_SUBTRACT: return unless_wrapped(kind, (__int128)left.low - right.high, (__int128)left.high - right.low);
    case IR_MULTIPLY: return product_range(kind, left, right);
    case IR_MINIMUM: return (Range){MIN(left.low, right.low), MIN(left.high, right.high)};
    case IR_MAXIMUM: return (Range){MAX(left.low, right.low), MAX(left.high, right.high)};
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_SHIFT_UNSIGNED: return shift_range(node, left, right);
    case IR_DIVIDE:
        if (right.low > 0)
            return (Range){MIN(left.low / right.low, 0), MAX(left.high / right.low, 0)};
        break;
    case IR_REMAINDER:
        if (right.low >= 0 && right.high > 0)
            return (Range){left.low >= 0 ? 0 : 1 - right.high, right.high - 1};
        break;
    case IR_AND:
        if (left.low >= 0 || right.low >= 0)
            return (Range){0, MIN(left.low >= 0 ? left.high : INT64_MAX, right.low >= 0 ? right.high : INT64_MAX)};
        break;
    case IR_OR:
    case IR_XOR:
        if (left.low >= 0 && right.low >= 0)
            return (Range){0, (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(left.high | right.high | 1)))};
        break;
    default: break;
    }
    return whole_range(kind);
}

static Range range_within(const Graph *graph, const Node *node, unsigned depth);

static Range operation_range(const Graph *graph, const Node *node, unsigned depth)
{
    switch (node->operation) {
    case IR_ARRAY_LENGTH: return (Range){0, ARRAY_MAX_LENGTH};
    case IR_COMPARE: return (Range){-1, 1};
    case IR_IS_SUBTYPE: return (Range){0, 1};
    case IR_COUNT_ONES:
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS: return (Range){0, 64};
    case IR_ZERO_EXTEND: return (Range){0, UINT32_MAX};
    /* Raw loads are missing here: Unsafe can read any byte as a boolean. */
    case IR_NARROW:
    case IR_LOAD_FIELD:
    case IR_LOAD_ELEMENT:
    case IR_CALL: return type_range(node->type == TYPE_BOOLEAN ? TYPE_BYTE : node->type, node->kind);
    default: break;
    }
    if (!depth)
        return whole_range(node->kind);
    if (node->operation == IR_CONVERT && !kind_is_floating(node->inputs[0]->kind)) {
        Range input = range_within(graph, node->inputs[0], depth - 1);
        return unless_wrapped(node->kind, input.low, input.high);
    }
    if (node->operation == IR_SELECT) {
        Range first = range_within(graph, node->inputs[2], depth - 1);
        Range second = range_within(graph, node->inputs[3], depth - 1);
        return (Range){MIN(first.low, second.low), MAX(first.high, second.high)};
    }
    if (node->operation < IR_ADD || node->operation > IR_MAXIMUM)
        return whole_range(node->kind);
    return binary_range(node, range_within(graph, node->inputs[0], depth - 1),
                        range_within(graph, node->inputs[1], depth - 1));
}

static Range narrowed_by(Range range, Condition condition, Range other)
{
    if (condition & IF_UNSIGNED) {
        if (condition & IF_GREATER || other.low < 0)
            return range;
        range.low = MAX(range.low, 0);
    }
    int64_t strict = !(condition & IF_EQUAL);
    if (!(condition & IF_GREATER) && other.high > INT64_MIN)
        range.high = MIN(range.high, other.high - strict);
    if (!(condition & IF_LESS) && other.low < INT64_MAX)
        range.low = MAX(range.low, other.low + strict);
    if (condition == IF_NOT_EQUAL && other.low == other.high && range.low < range.high) {
        range.low += range.low == other.low;
        range.high -= range.high == other.low;
    }
    return range;
}

static Range range_within(const Graph *graph, const Node *node, unsigned depth)
{
    if (node_is_constant(node))
        return (Range){node->value, node->value};
    Range range = operation_range(graph, node, depth);
    FOR_EACH_FACT(fact, graph, node) {
        const Node *other = fact->other;
        Range bound = node_is_constant(other) ? (Range){other->value, other->value} : operation_range(graph, other, 0);
        /* A bounds check's length is not negative, whatever computed it. */
        if (fact->exact)
            bound.low = MAX(bound.low, 0);
        Range narrowed = narrowed_by(range, fact->condition, bound);
        /* Contradictions arise only in code that never runs; an empty range would mislead the arithmetic above. */
        if (narrowed.low <= narrowed.high)
            range = narrowed;
    }
    return range;
}

Range known_range(const Graph *graph, const Node *node)
{
    return range_within(graph, node, MAX_RANGE_DEPTH);
}

/* ---- Tests ---- */

static unsigned range_outcomes(Range left, Range right)
{
    return (left.low < right.high ? IF_LESS : 0) | (left.high > right.low ? IF_GREATER : 0) |
           (left.low <= right.high && right.low <= left.high ? IF_EQUAL : 0);
}

/* The outcomes that earlier tests of the same two values leave open. `signs_agree` says that both orders are one. */
static unsigned learned_outcomes(const Graph *graph, Test test, bool signs_agree)
{
    unsigned outcomes = IF_ORDERED | IF_UNORDERED;
    FOR_EACH_FACT(fact, graph, test.left) {
        if (fact->other != test.right)
            continue;
        unsigned known = fact->condition;
        if (!signs_agree && (known ^ test.condition) & IF_UNSIGNED && known & IF_NOT_EQUAL)
            known |= IF_NOT_EQUAL;
        outcomes &= known;
    }
    return outcomes;
}

/* An index that is below its length by the way in which it was computed. */
static bool is_reduced_index(const Graph *graph, const Node *index, const Node *length)
{
    if (index->operation == IR_REMAINDER && index->inputs[1] == length)
        return known_range(graph, index->inputs[0]).low >= 0;
    for (uint32_t i = 0; index->operation == IR_AND && i < 2; i++) {
        const Node *mask = index->inputs[i];
        if (mask->operation == IR_ADD && mask->inputs[0] == length && node_equals(mask->inputs[1], -1))
            return known_range(graph, length).low > 0;
    }
    return false;
}

static unsigned integer_outcomes(const Graph *graph, Test test)
{
    if (test.left == test.right)
        return IF_EQUAL;
    Range left = known_range(graph, test.left);
    Range right = known_range(graph, test.right);
    bool signs_agree = (left.low >= 0 && right.low >= 0) || (left.high < 0 && right.high < 0);
    unsigned outcomes = range_outcomes(left, right);
    if (test.condition & IF_UNSIGNED && !signs_agree) {
        bool signs_differ = (left.low >= 0 && right.high < 0) || (left.high < 0 && right.low >= 0);
        outcomes = signs_differ ? condition_mirrored(outcomes) : outcomes | IF_NOT_EQUAL;
    }
    if (right.low >= 0 && test.condition & IF_UNSIGNED && is_reduced_index(graph, test.left, test.right))
        outcomes = IF_LESS;
    return outcomes & learned_outcomes(graph, test, signs_agree);
}

static bool has_own_identity(const Node *node)
{
    return node_is_allocation(node) || node_is_constant(node);
}

static bool is_newer(const Node *first, const Node *second)
{
    return node_is_allocation(first) && second->operation == IR_PARAMETER;
}

bool known_different(const Node *first, const Node *second)
{
    return first != second && ((has_own_identity(first) && has_own_identity(second)) || is_newer(first, second) ||
                               is_newer(second, first));
}

static unsigned reference_outcomes(const Graph *graph, Test test)
{
    if (test.left == test.right)
        return IF_EQUAL;
    if (known_different(test.left, test.right) || (node_equals(test.right, 0) && known_non_null(graph, test.left)))
        return IF_NOT_EQUAL;
    return IF_ORDERED & learned_outcomes(graph, test, true);
}

static unsigned floating_outcomes(const Graph *graph, Test test)
{
    if (!node_is_constant(test.left) || !node_is_constant(test.right))
        return learned_outcomes(graph, test, true);
    double left = constant_as_double(test.left);
    double right = constant_as_double(test.right);
    if (__builtin_isunordered(left, right))
        return IF_UNORDERED;
    return left < right ? IF_LESS : left > right ? IF_GREATER : IF_EQUAL;
}

static bool holds_for(Condition condition, int64_t left, int64_t right)
{
    bool less = condition & IF_UNSIGNED ? (uint64_t)left < (uint64_t)right : left < right;
    return condition & (left == right ? IF_EQUAL : less ? IF_LESS : IF_GREATER);
}

/* Looks through a value that is itself only the result of a test. */
static bool look_through(Test *test)
{
    const Node *left = test->left;
    if (!node_is_constant(test->right) || left->kind != KIND_INT)
        return false;
    int64_t right = test->right->value;
    if (left->operation == IR_COMPARE) {
        bool floating = kind_is_floating(left->inputs[0]->kind);
        Condition condition = (holds_for(test->condition, -1, right) ? IF_LESS : 0) |
                              (holds_for(test->condition, 0, right) ? IF_EQUAL : 0) |
                              (holds_for(test->condition, 1, right) ? IF_GREATER : 0) |
                              (floating && holds_for(test->condition, left->value, right) ? IF_UNORDERED : 0);
        *test = (Test){condition | left->condition, left->inputs[0], left->inputs[1]};
        return true;
    }
    if (left->operation != IR_SELECT || !node_is_constant(left->inputs[2]) || !node_is_constant(left->inputs[3]))
        return false;
    bool first = holds_for(test->condition, left->inputs[2]->value, right);
    if (first == holds_for(test->condition, left->inputs[3]->value, right))
        return false;
    *test = first ? test_of(left) : test_negated(test_of(left));
    return true;
}

/* The class of a mirror, if that takes no load. */
static Node *class_behind(Graph *graph, const Node *mirror)
{
    if (node_is_constant(mirror) && mirror->bound == core_class(CORE_CLASS))
        return constant_class(graph, class_at(constant_detail(graph, mirror)));
    return mirror->operation == IR_MIRROR ? mirror->inputs[0] : NULL;
}

Truth test_decide(Graph *graph, Test *test)
{
    if (test->left->operation == IR_MIRROR || test->right->operation == IR_MIRROR) {
        Node *left = class_behind(graph, test->left);
        Node *right = class_behind(graph, test->right);
        if (left && right)
            *test = (Test){test->condition, left, right};
    }
    do {
        if (node_is_constant(test->left) && !node_is_constant(test->right))
            *test = (Test){condition_mirrored(test->condition), test->right, test->left};
    } while (look_through(test));
    unsigned relation = test->condition & IF_ORDERED;
    if (test->condition & IF_UNSIGNED && (relation == IF_EQUAL || relation == IF_NOT_EQUAL))
        test->condition = relation;

    ClassTest class_test;
    if (as_class_test(*test, &class_test)) {
        Truth truth = known_instance(graph, class_test.object, class_test.class);
        if (truth == NEVER || (truth == ALWAYS && (!class_test.exact || class_is_exact(class_test.class))))
            return (truth == ALWAYS) != class_test.negated ? ALWAYS : NEVER;
    }
    Kind kind = test->left->kind;
    unsigned outcomes = kind == KIND_REF         ? reference_outcomes(graph, *test)
                        : kind_is_floating(kind) ? floating_outcomes(graph, *test)
                                                 : integer_outcomes(graph, *test);
    if (!(outcomes & ~test->condition))
        return ALWAYS;
    return outcomes & test->condition ? SOMETIMES : NEVER;
}

void facts_learn(Graph *graph, Test test)
{
    ClassTest class_test;
    if (as_class_test(test, &class_test) && !class_test.negated)
        facts_learn_class(graph, class_test.object, class_test.class, class_test.exact);
    bool bounded = test.condition == IF_BELOW && known_range(graph, test.right).low >= 0;
    attach(graph, test.left, (Fact){.condition = test.condition, .other = test.right, .exact = bounded});
    attach(graph, test.right, (Fact){.condition = condition_mirrored(test.condition), .other = test.left});
}

Node *add_guard(Graph *graph, Test test, TrapReason reason, FrameState *state)
{
    if (test_decide(graph, &test) == ALWAYS)
        return NULL;
    Node *guard = NODE(graph, IR_GUARD, KIND_VOID, test.left, test.right);
    guard->condition = test.condition;
    guard->reason = reason;
    guard->state = state;
    facts_learn(graph, test);
    return node_insert(graph, guard);
}

Node *add_select(Graph *graph, Test test, Node *if_true, Node *if_false)
{
    Node *select = NODE(graph, IR_SELECT, if_true->kind, test.left, test.right, if_true, if_false);
    select->condition = test.condition;
    return graph_add(graph, select);
}

/* worker/jit/ir/fold.c: constant folding and algebraic identities. */
#include <math.h>

#include "worker/interp/arithmetic.h"
#include "worker/jit/ir/facts.h"

static unsigned width_of(Kind kind)
{
    return kind == KIND_INT ? 32 : 64;
}

static uint64_t as_unsigned(Kind kind, int64_t value)
{
    return kind == KIND_INT ? (uint32_t)value : (uint64_t)value;
}

static bool evaluate_binary(const Node *node, int64_t left, int64_t right, int64_t *result)
{
    unsigned distance = (unsigned)right & (width_of(node->kind) - 1);
    uint64_t bits = as_unsigned(node->kind, left);
    bool divides = node->operation >= IR_DIVIDE && node->operation <= IR_REMAINDER_UNSIGNED;
    if (divides && !right)
        return false;
    switch (node->operation) {
    case IR_ADD: *result = left + right; break;
    case IR_SUBTRACT: *result = left - right; break;
    case IR_MULTIPLY: *result = left * right; break;
    case IR_DIVIDE: *result = java_divide(left, right); break;
    case IR_REMAINDER: *result = java_remainder(left, right); break;
    case IR_DIVIDE_UNSIGNED: *result = (int64_t)(bits / as_unsigned(node->kind, right)); break;
    case IR_REMAINDER_UNSIGNED: *result = (int64_t)(bits % as_unsigned(node->kind, right)); break;
    case IR_AND: *result = left & right; break;
    case IR_OR: *result = left | right; break;
    case IR_XOR: *result = left ^ right; break;
    case IR_SHIFT_LEFT: *result = (int64_t)(bits << distance); break;
    case IR_SHIFT_RIGHT: *result = left >> distance; break;
    case IR_SHIFT_UNSIGNED: *result = (int64_t)(bits >> distance); break;
    case IR_MINIMUM: *result = MIN(left, right); break;
    case IR_MAXIMUM: *result = MAX(left, right); break;
    default: return false;
    }
    return true;
}

static bool has_constant_right(const Node *node, Operation operation)
{
    return node->operation == operation && node_is_constant(node->inputs[1]);
}

static Node *fold_shift(Graph *graph, Node *node, Node *left, Node *right)
{
    int64_t mask = width_of(node->kind) - 1;
    if (has_constant_right(right, IR_AND) && (right->inputs[1]->value & mask) == mask)
        return add_binary(graph, node->operation, left, right->inputs[0]);
    if (!node_is_constant(right))
        return NULL;
    if (right->value & ~mask)
        return add_with_constant(graph, node->operation, left, right->value & mask);
    return right->value ? NULL : left;
}

/* (x << n) | (x >>> (width - n)) */
static Node *fold_rotation(Graph *graph, const Node *upper, const Node *lower)
{
    if (!has_constant_right(upper, IR_SHIFT_LEFT) || !has_constant_right(lower, IR_SHIFT_UNSIGNED) ||
        upper->inputs[0] != lower->inputs[0] ||
        upper->inputs[1]->value + lower->inputs[1]->value != width_of(upper->kind))
        return NULL;
    return add_binary(graph, IR_ROTATE_RIGHT, lower->inputs[0], lower->inputs[1]);
}

static Node *fold_mask(Graph *graph, Node *left, Node *right)
{
    int64_t mask = right->value;
    if (mask == 0 || mask == -1)
        return mask ? left : right;
    Range range = known_range(graph, left);
    if (mask > 0 && (mask & (mask + 1)) == 0 && range.low >= 0 && range.high <= mask)
        return left;
    /* The alignment of an element is that of the first, which a loop need test only once. */
    for (uint32_t i = 0; left->operation == IR_ADD && i < 2; i++) {
        const Node *added = left->inputs[i];
        if (has_constant_right(added, IR_SHIFT_LEFT) && mask > 0 &&
            mask >> (added->inputs[1]->value & (width_of(left->kind) - 1)) == 0)
            return add_binary(graph, IR_AND, left->inputs[1 - i], right);
    }
    if (mask == UINT32_MAX && left->operation == IR_CONVERT && left->inputs[0]->kind == KIND_INT)
        return add_unary(graph, IR_ZERO_EXTEND, KIND_LONG, left->inputs[0]);
    return NULL;
}

static Node *fold_division(Graph *graph, Node *node, Node *left, Node *right)
{
    bool divides = node->operation == IR_DIVIDE;
    if (node_equals(right, 1) || node_equals(right, -1)) {
        if (!divides)
            return constant_of(graph, node->kind, 0);
        return right->value == 1 ? left : add_unary(graph, IR_NEGATE, node->kind, left);
    }
    if (node_is_constant(right) && right->value && graph->expands_division)
        return expand_division(graph, node);
    Range divisor = known_range(graph, right);
    if (divisor.low > -1 || divisor.high < -1 ||
        known_range(graph, left).low > (node->kind == KIND_INT ? INT32_MIN : INT64_MIN))
        node->flags |= NODE_NO_OVERFLOW;
    return NULL;
}

static Node *fold_subtraction(Graph *graph, Node *left, Node *right)
{
    if (left == right)
        return constant_of(graph, left->kind, 0);
    if (node_is_constant(right))
        return add_with_constant(graph, IR_ADD, left, -right->value);
    if (node_equals(left, 0))
        return add_unary(graph, IR_NEGATE, left->kind, right);
    if (left->operation == IR_ADD && (left->inputs[0] == right || left->inputs[1] == right))
        return left->inputs[left->inputs[0] == right];
    return NULL;
}

static Node *fold_integer_binary(Graph *graph, Node *node)
{
    Node *left = node->inputs[0];
    Node *right = node->inputs[1];
    Operation operation = node->operation;
    int64_t result;
    if (node_is_constant(left) && node_is_constant(right) && evaluate_binary(node, left->value, right->value, &result))
        return constant_of(graph, node->kind, result);
    bool associates = operation == IR_ADD || operation == IR_MULTIPLY || (operation >= IR_AND && operation <= IR_XOR);
    if (associates && node_is_constant(right) && has_constant_right(left, operation))
        return add_binary(graph, operation, left->inputs[0], add_binary(graph, operation, left->inputs[1], right));

    switch (operation) {
    case IR_ADD: return node_equals(right, 0) ? left : NULL;
    case IR_SUBTRACT: return fold_subtraction(graph, left, right);
    case IR_MULTIPLY:
        if (node_is_constant(right) && __builtin_popcountll(as_unsigned(node->kind, right->value)) == 1)
            return add_with_constant(graph, IR_SHIFT_LEFT, left, __builtin_ctzll((uint64_t)right->value));
        return node_equals(right, 0) ? right : NULL;
    case IR_DIVIDE:
    case IR_REMAINDER: return fold_division(graph, node, left, right);
    case IR_AND: return left == right ? left : node_is_constant(right) ? fold_mask(graph, left, right) : NULL;
    case IR_OR: {
        if (left == right || node_equals(right, 0))
            return left;
        Node *rotation = fold_rotation(graph, left, right);
        return rotation ? rotation : fold_rotation(graph, right, left);
    }
    case IR_XOR: return left == right ? constant_of(graph, node->kind, 0) : node_equals(right, 0) ? left : NULL;
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_SHIFT_UNSIGNED: return fold_shift(graph, node, left, right);
    case IR_MINIMUM:
    case IR_MAXIMUM: {
        Test test = {IF_AT_MOST, left, right};
        Truth truth = test_decide(graph, &test);
        if (truth == SOMETIMES)
            return NULL;
        return (truth == ALWAYS) == (operation == IR_MINIMUM) ? left : right;
    }
    default: return NULL;
    }
}

/* A float operation done in double and then rounded gives the same result as done in float. */
static Node *fold_floating_binary(Graph *graph, Node *node)
{
    if (!node_is_constant(node->inputs[1]))
        return NULL;
    double right = constant_as_double(node->inputs[1]);
    if (!node_is_constant(node->inputs[0])) {
        int exponent;
        bool exact_inverse = fabs(frexp(right, &exponent)) == 0.5 && exponent > -100 && exponent < 100;
        if (node->operation != IR_DIVIDE || !exact_inverse)
            return NULL;
        return add_binary(graph, IR_MULTIPLY, node->inputs[0], constant_floating(graph, node->kind, 1 / right));
    }
    double left = constant_as_double(node->inputs[0]);
    switch (node->operation) {
    case IR_ADD: return constant_floating(graph, node->kind, left + right);
    case IR_SUBTRACT: return constant_floating(graph, node->kind, left - right);
    case IR_MULTIPLY: return constant_floating(graph, node->kind, left * right);
    case IR_DIVIDE: return constant_floating(graph, node->kind, left / right);
    default: return NULL;
    }
}

static Node *fold_conversion(Graph *graph, const Node *node, Node *input)
{
    if (!node_is_constant(input)) {
        bool widened = input->operation == IR_CONVERT || input->operation == IR_ZERO_EXTEND;
        bool round_trip =
            widened && node->kind == KIND_INT && input->kind == KIND_LONG && input->inputs[0]->kind == KIND_INT;
        return round_trip ? input->inputs[0] : NULL;
    }
    if (kind_is_floating(input->kind)) {
        double value = constant_as_double(input);
        if (kind_is_floating(node->kind))
            return constant_floating(graph, node->kind, value);
        return constant_of(graph, node->kind, node->kind == KIND_INT ? java_to_int(value) : java_to_long(value));
    }
    if (!kind_is_floating(node->kind))
        return constant_of(graph, node->kind, input->value);
    return constant_floating(graph, node->kind, node->kind == KIND_FLOAT ? (float)input->value : (double)input->value);
}

static Node *fold_narrowing(Graph *graph, const Node *node, Node *input)
{
    if (node_is_constant(input))
        return constant_int(graph, java_narrow(node->type, (int32_t)input->value));
    Range range = known_range(graph, input);
    bool fits = java_narrow(node->type, (int32_t)range.low) == range.low &&
                java_narrow(node->type, (int32_t)range.high) == range.high;
    return fits ? input : NULL;
}

static Node *fold_unary_constant(Graph *graph, const Node *node, const Node *input)
{
    uint64_t bits = as_unsigned(input->kind, input->value);
    if (node->operation == IR_REINTERPRET)
        return constant_of(graph, node->kind, input->value);
    if (kind_is_floating(input->kind))
        return NULL;
    switch (node->operation) {
    case IR_NEGATE: return constant_of(graph, node->kind, -input->value);
    case IR_ZERO_EXTEND: return constant_long(graph, (int64_t)bits);
    case IR_COUNT_ONES: return constant_int(graph, __builtin_popcountll(bits));
    case IR_TRAILING_ZEROS: return bits ? constant_int(graph, __builtin_ctzll(bits)) : NULL;
    case IR_LEADING_ZEROS:
        return bits ? constant_int(graph, __builtin_clzll(bits) - (int)(64 - width_of(input->kind))) : NULL;
    default: return NULL;
    }
}

static Node *fold_select(Graph *graph, Node *node)
{
    Test test = test_of(node);
    Truth truth = node->inputs[2] == node->inputs[3] ? ALWAYS : test_decide(graph, &test);
    node_set_test(node, test);
    if (truth != SOMETIMES)
        return node->inputs[truth == ALWAYS ? 2 : 3];
    /* A sum that grows in some rounds becomes one that grows in all, by zero in the others. */
    for (uint32_t side = 0; side < 2 && !kind_is_floating(node->kind); side++) {
        Node *sum = node->inputs[2 + side];
        Node *kept = node->inputs[3 - side];
        if (kept->operation != IR_PHI || sum->operation != IR_ADD || (sum->inputs[0] != kept && sum->inputs[1] != kept))
            continue;
        Node *terms[2] = {sum->inputs[sum->inputs[0] == kept], constant_of(graph, node->kind, 0)};
        return add_binary(graph, IR_ADD, kept, add_select(graph, test, terms[side], terms[!side]));
    }
    return NULL;
}

static Node *fold_array_length(Graph *graph, Node *array)
{
    if (array->operation == IR_NEW_ARRAY)
        return array->inputs[0];
    if (node_is_constant(array) && array->value && class_is_array(array->bound))
        return constant_int(graph, (int32_t)constant_detail(graph, array));
    return NULL;
}

Node *fold(Graph *graph, Node *node)
{
    Node **inputs = node->inputs;
    if (node_has(node, COMMUTES) && !node_is_constant(inputs[1]) &&
        (node_is_constant(inputs[0]) || (inputs[0]->id > inputs[1]->id && !kind_is_floating(node->kind)))) {
        Node *first = inputs[0];
        inputs[0] = inputs[1];
        inputs[1] = first;
    }
    if (node->operation >= IR_ADD && node->operation <= IR_MAXIMUM)
        return kind_is_floating(node->kind) ? fold_floating_binary(graph, node) : fold_integer_binary(graph, node);
    bool constant = node_is_constant(inputs[0]);
    switch (node->operation) {
    case IR_CONVERT: return fold_conversion(graph, node, inputs[0]);
    case IR_NARROW: return fold_narrowing(graph, node, inputs[0]);
    case IR_SELECT: return fold_select(graph, node);
    case IR_ARRAY_LENGTH: return fold_array_length(graph, inputs[0]);
    case IR_CLASS_OF: {
        if (inputs[0]->operation == IR_NEW_ARRAY)
            return inputs[0]->inputs[1];
        Class *class = known_exact_class(graph, inputs[0]);
        return class ? constant_class(graph, class) : NULL;
    }
    case IR_METADATA:
        /* A slot of a vtable may lie beyond it in code that never runs. */
        if (!constant || !inputs[0]->value || node->value >= (int64_t)offsetof(Class, vtable))
            return NULL;
        return constant_int(graph,
                            variable_read(metadata_at((uint32_t)(inputs[0]->value + node->value)), node->type).i);
    case IR_MIRROR:
        return constant && inputs[0]->value ? constant_mirror(graph, class_at((ClassId)inputs[0]->value)) : NULL;
    case IR_IS_SUBTYPE:
        if (inputs[0] == inputs[1])
            return constant_int(graph, 1);
        if (!constant || !node_is_constant(inputs[1]) || !inputs[0]->value || !inputs[1]->value)
            return NULL;
        return constant_int(graph,
                            class_is_subtype(class_at((ClassId)inputs[0]->value), class_at((ClassId)inputs[1]->value)));
    default: return constant && node->input_count == 1 ? fold_unary_constant(graph, node, inputs[0]) : NULL;
    }
}

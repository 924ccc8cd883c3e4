/* worker/jit/ir/division.c: division by a constant as multiplication.
 * Granlund and Montgomery, "Division by invariant integers using multiplication", section 5: for N-bit dividends and
 * l = ceil(log2 |d|), m = floor(2^(N-1+l) / |d|) + 1 makes floor(m * n / 2^(N-1+l)) the quotient, plus one if n < 0. */
#include "worker/jit/ir/facts.h"

static Node *divide_by_power_of_two(Graph *graph, Node *dividend, int shift, bool may_be_negative)
{
    int width = dividend->kind == KIND_INT ? 32 : 64;
    if (may_be_negative) {
        Node *sign = shift == 1 ? dividend : add_with_constant(graph, IR_SHIFT_RIGHT, dividend, width - 1);
        dividend =
            add_binary(graph, IR_ADD, dividend, add_with_constant(graph, IR_SHIFT_UNSIGNED, sign, width - shift));
    }
    return add_with_constant(graph, IR_SHIFT_RIGHT, dividend, shift);
}

static Node *divide_by_multiplying(Graph *graph, Node *dividend, uint64_t divisor, bool may_be_negative)
{
    int width = dividend->kind == KIND_INT ? 32 : 64;
    int shift = width - 1 + (64 - __builtin_clzll(divisor - 1));
    uint64_t multiplier = (uint64_t)(((unsigned __int128)1 << shift) / divisor) + 1;
    Node *quotient;
    if (dividend->kind == KIND_INT) {
        Node *wide = add_unary(graph, may_be_negative ? IR_CONVERT : IR_ZERO_EXTEND, KIND_LONG, dividend);
        wide = add_with_constant(graph, IR_MULTIPLY, wide, (int64_t)multiplier);
        quotient = add_unary(graph, IR_CONVERT, KIND_INT, add_with_constant(graph, IR_SHIFT_RIGHT, wide, shift));
    } else {
        /* The multiplier has its top bit set, so a signed product lacks one dividend. */
        Operation multiply = may_be_negative ? IR_MULTIPLY_HIGH : IR_MULTIPLY_HIGH_UNSIGNED;
        Node *high = add_with_constant(graph, multiply, dividend, (int64_t)multiplier);
        if (may_be_negative)
            high = add_binary(graph, IR_ADD, high, dividend);
        quotient = add_with_constant(graph, IR_SHIFT_RIGHT, high, shift - 64);
    }
    if (!may_be_negative)
        return quotient;
    return add_binary(graph, IR_SUBTRACT, quotient, add_with_constant(graph, IR_SHIFT_RIGHT, dividend, width - 1));
}

static Node *expand(Graph *graph, const Node *node)
{
    Node *dividend = node->inputs[0];
    int64_t divisor = node->inputs[1]->value;
    uint64_t magnitude = divisor < 0 ? 0 - (uint64_t)divisor : (uint64_t)divisor;
    bool may_be_negative = known_range(graph, dividend).low < 0;
    bool power_of_two = (magnitude & (magnitude - 1)) == 0;
    if (node->operation == IR_REMAINDER && power_of_two && !may_be_negative)
        return add_with_constant(graph, IR_AND, dividend, (int64_t)(magnitude - 1));
    Node *quotient = power_of_two ? divide_by_power_of_two(graph, dividend, __builtin_ctzll(magnitude), may_be_negative)
                                  : divide_by_multiplying(graph, dividend, magnitude, may_be_negative);
    if (node->operation == IR_REMAINDER)
        return add_binary(graph, IR_SUBTRACT, dividend,
                          add_with_constant(graph, IR_MULTIPLY, quotient, (int64_t)magnitude));
    return divisor < 0 ? add_unary(graph, IR_NEGATE, node->kind, quotient) : quotient;
}

Node *expand_division(Graph *graph, Node *node)
{
    /* The new operations do not show the range that the old one did. */
    Range range = known_range(graph, node);
    Node *result = expand(graph, node);
    facts_learn(graph, (Test){IF_AT_LEAST, result, constant_of(graph, node->kind, range.low)});
    facts_learn(graph, (Test){IF_AT_MOST, result, constant_of(graph, node->kind, range.high)});
    return result;
}

/* worker/jit/build/intrinsics_numbers.c: methods of Math and the boxes that are one operation. */
#include "worker/jit/build/intrinsics.h"
#include "worker/link/loader.h"

static Node *operation_on_arguments(Builder *builder, const Call *call, Operation operation)
{
    const Method *target = call->target;
    return node_new(builder->graph, operation, kind_of_type(target->result_type), target->argument_count,
                    call->arguments);
}

static bool build_operation(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    push(builder, graph_add(builder->graph, operation_on_arguments(builder, call, (Operation)intrinsic->detail)));
    return true;
}

static bool build_rounding(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Node *node = operation_on_arguments(builder, call, IR_ROUND);
    node->value = intrinsic->detail;
    push(builder, graph_add(builder->graph, node));
    return true;
}

static bool build_unsigned_division(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Node *divisor = call->arguments[1];
    guard(builder, (Test){IF_NOT_EQUAL, divisor, constant_of(builder->graph, divisor->kind, 0)}, TRAP_EXCEPTION);
    return build_operation(builder, call, intrinsic);
}

static bool build_comparison(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Node *node = operation_on_arguments(builder, call, IR_COMPARE);
    node->condition = (Condition)intrinsic->detail;
    node->value = -1;
    push(builder, graph_add(builder->graph, node));
    return true;
}

/* A rotation by a variable distance stays as its two shifts. */
static bool build_rotation(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    const Node *distance = call->arguments[1];
    if (!node_is_constant(distance))
        return false;
    int64_t mask = call->arguments[0]->kind == KIND_INT ? 31 : 63;
    push(builder, add_with_constant(builder->graph, IR_ROTATE_RIGHT, call->arguments[0],
                                    distance->value * intrinsic->detail & mask));
    return true;
}

/* Preconditions.checkIndex, for ints or longs. */
static bool build_index_check(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Node *index = call->arguments[0];
    Node *length = call->arguments[1];
    if (current_cell(builder)->notes & NOTE_THREW)
        return false;
    guard(builder, (Test){IF_AT_LEAST, length, constant_of(builder->graph, length->kind, 0)}, TRAP_EXCEPTION);
    guard(builder, (Test){IF_BELOW, index, length}, TRAP_EXCEPTION);
    push(builder, index);
    return true;
}

/* Integer.valueOf and Long.valueOf, as one node that escape analysis can remove. */
static bool build_box(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Class *class = call->target->owner;
    Node *value = call->arguments[0];
    Class *holder =
        loader_find_loaded(class_loader(class), value->kind == KIND_INT ? SYMBOL("java/lang/Integer$IntegerCache")
                                                                        : SYMBOL("java/lang/Long$LongCache"));
    if (!holder || !counts_as_initialized(graph, holder) || node_is_constant(value))
        return false;
    require_initialized(builder, holder);
    Node *cache = load_field(builder, constant_mirror(graph, holder), class_declared_field(holder, "cache"), false);
    Node *box = NODE(graph, IR_BOX, KIND_REF, value, cache);
    box->field = class_declared_field(class, "value");
    box->bound = class;
    box->flags = NODE_NON_NULL | NODE_EXACT;
    push(builder, add_restartable(builder, box));
    return true;
}

#define MATH_ROWS(owner)                                                                                            \
    {owner, "sqrt", "(D)", build_operation, IR_SQUARE_ROOT}, {owner, "abs", "(", build_operation, IR_ABSOLUTE},     \
        {owner, "min", "(", build_operation, IR_MINIMUM}, {owner, "max", "(", build_operation, IR_MAXIMUM},         \
        {owner, "fma", "(", build_operation, IR_MULTIPLY_ADD}, {owner, "floor", "(D)", build_rounding, ROUND_DOWN}, \
        {owner, "ceil", "(D)", build_rounding, ROUND_UP}, {owner, "rint", "(D)", build_rounding, ROUND_NEAREST},    \
        {owner, "multiplyHigh", "(JJ)", build_operation, IR_MULTIPLY_HIGH},                                         \
    {                                                                                                               \
        owner, "unsignedMultiplyHigh", "(JJ)", build_operation, IR_MULTIPLY_HIGH_UNSIGNED                           \
    }

#define INTEGER_ROWS(owner, one, two)                                                                                 \
    {owner, "bitCount", one, build_operation, IR_COUNT_ONES},                                                         \
        {owner, "numberOfLeadingZeros", one, build_operation, IR_LEADING_ZEROS},                                      \
        {owner, "numberOfTrailingZeros", one, build_operation, IR_TRAILING_ZEROS},                                    \
        {owner, "reverseBytes", one, build_operation, IR_REVERSE_BYTES},                                              \
        {owner, "compress", two, build_operation, IR_COMPRESS_BITS},                                                  \
        {owner, "expand", two, build_operation, IR_EXPAND_BITS},                                                      \
        {owner, "divideUnsigned", two, build_unsigned_division, IR_DIVIDE_UNSIGNED},                                  \
        {owner, "remainderUnsigned", two, build_unsigned_division, IR_REMAINDER_UNSIGNED},                            \
        {owner, "compare", two, build_comparison, 0}, {owner, "compareUnsigned", two, build_comparison, IF_UNSIGNED}, \
        {owner, "rotateLeft", "(", build_rotation, -1},                                                               \
    {                                                                                                                 \
        owner, "rotateRight", "(", build_rotation, 1                                                                  \
    }

const Intrinsic number_intrinsics[] = {
    MATH_ROWS("java/lang/Math"),
    MATH_ROWS("java/lang/StrictMath"),
    INTEGER_ROWS("java/lang/Integer", "(I)", "(II)"),
    INTEGER_ROWS("java/lang/Long", "(J)", "(JJ)"),
    {"java/lang/Integer", "valueOf", "(I)", build_box, 0},
    {"java/lang/Long", "valueOf", "(J)", build_box, 0},
    {"java/lang/Float", "floatToRawIntBits", "(F)", build_operation, IR_REINTERPRET},
    {"java/lang/Float", "intBitsToFloat", "(I)", build_operation, IR_REINTERPRET},
    {"java/lang/Double", "doubleToRawLongBits", "(D)", build_operation, IR_REINTERPRET},
    {"java/lang/Double", "longBitsToDouble", "(J)", build_operation, IR_REINTERPRET},
    {"jdk/internal/util/Preconditions", "checkIndex", "(", build_index_check, 0},
    {0},
};

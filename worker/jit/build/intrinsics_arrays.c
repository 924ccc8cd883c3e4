/* worker/jit/build/intrinsics_arrays.c: making and copying arrays, and those of strings. */
#include "worker/jit/build/intrinsics.h"
#include "worker/jit/leaves.h"

static Node *element_offset(Graph *graph, Node *index, BasicType type, uint32_t start)
{
    Node *wide = add_unary(graph, IR_ZERO_EXTEND, KIND_LONG, index);
    return add_with_constant(graph, IR_ADD, add_with_constant(graph, IR_SHIFT_LEFT, wide, type_size_shift(type)),
                             start);
}

/* The arguments are those of System.arraycopy, checked in every way. */
static void copy_elements(Builder *builder, Node *const *arguments, BasicType type)
{
    Graph *graph = builder->graph;
    uint32_t start = array_data_offset(type);
    Node *call = NODE(graph, IR_CALL_LEAF, KIND_VOID, arguments[0], element_offset(graph, arguments[1], type, start),
                      arguments[2], element_offset(graph, arguments[3], type, start),
                      element_offset(graph, arguments[4], type, 0));
    add_leaf_call(builder, call, type == TYPE_REFERENCE ? LEAF_COPY_REFERENCES : LEAF_COPY_BYTES, false);
    call->flags = 0;
    call->type = type == TYPE_BOOLEAN ? TYPE_BYTE : type;
    forget_elements(builder, type);
}

static void guard_range(Builder *builder, Node *array, Node *index, Node *count, BasicType type)
{
    Graph *graph = builder->graph;
    guard(builder, (Test){IF_AT_LEAST, index, constant_int(graph, 0)}, TRAP_EXCEPTION);
    Node *room = add_binary(graph, IR_SUBTRACT, array_length_of(builder, array, type), index);
    guard(builder, (Test){IF_AT_MOST, count, room}, TRAP_EXCEPTION);
}

static Class *primitive_array_of(const Graph *graph, const Node *array)
{
    Class *class = known_exact_class(graph, array);
    return class && class->shape == SHAPE_PRIMITIVE_ARRAY ? class : NULL;
}

static bool build_copy(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node **arguments = call->arguments;
    if (current_cell(builder)->notes & NOTE_THREW)
        return false;
    Class *class = primitive_array_of(graph, arguments[0]);
    class = class ? class : primitive_array_of(graph, arguments[2]);
    if (!class) {
        /* A copy that fails half-way leaves what the repeated one would. */
        Node *copied = node_new(graph, IR_CALL_LEAF, KIND_INT, call->target->argument_count, arguments);
        add_leaf_call(builder, copied, LEAF_COPY_ARRAY, true);
        guard(builder, (Test){IF_NOT_EQUAL, copied, constant_int(graph, 0)}, TRAP_EXCEPTION);
        return true;
    }
    guard(builder, (Test){IF_AT_LEAST, arguments[4], constant_int(graph, 0)}, TRAP_EXCEPTION);
    for (size_t i = 0; i < 4; i += 2) {
        guard_non_null(builder, arguments[i]);
        guard(builder, test_subtype(graph, class_of(builder, arguments[i]), class), TRAP_EXCEPTION);
        guard_range(builder, arguments[i], arguments[i + 1], arguments[4], class->element_type);
    }
    copy_elements(builder, arguments, class->element_type);
    return true;
}

/* The native makes the copies that the leaf leaves to it. */
static bool clone_anything(Builder *builder, const Call *call)
{
    Graph *graph = builder->graph;
    Node *original = call->arguments[0];
    Node *copy = add_leaf_call(builder, NODE(graph, IR_CALL_LEAF, KIND_INT, original), LEAF_CLONE, false);
    copy = node_insert(graph, NODE(graph, IR_AS_REFERENCE, KIND_REF, copy));
    copy->bound = known_class(graph, original);
    Path *declined = NULL;
    split(builder, test_non_null(graph, copy), 0.995F, &declined);
    push(builder, copy);
    suspend(builder, call->done);
    merge(builder, declined, NULL);
    add_call(builder, call, constant_method(graph, call->target));
    return true;
}

static bool build_clone(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node *original = call->arguments[0];
    const Class *class = known_class(graph, original);
    if (!class || !class_is_array(class))
        return clone_anything(builder, call);
    Node *zero = constant_int(graph, 0);
    Node *length = array_length_of(builder, original, class->element_type);
    Node *copy = new_array(builder, class_of(builder, original), class->element_type, length);
    copy_elements(builder, (Node *[]){original, zero, copy, zero, length}, class->element_type);
    push(builder, copy);
    return true;
}

/* Arrays.copyOf(Object[], int, Class) */
static bool build_copy_of(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node *original = call->arguments[0];
    if (was_misjudged(builder))
        return false;
    guard_non_null(builder, original);
    guard_non_null(builder, call->arguments[2]);
    Node *class = class_of_mirror(builder, call->arguments[2]);
    Node *shape = add_metadata(graph, class, offsetof(Class, shape), TYPE_BYTE);
    guard(builder, (Test){IF_EQUAL, shape, constant_int(graph, SHAPE_REFERENCE_ARRAY)}, TRAP_GUESS);
    Node *fits = add_binary(graph, IR_IS_SUBTYPE, class_of(builder, original), class);
    guard(builder, (Test){IF_NOT_EQUAL, fits, constant_int(graph, 0)}, TRAP_GUESS);
    Node *zero = constant_int(graph, 0);
    Node *length = call->arguments[1];
    guard(builder, (Test){IF_AT_LEAST, length, zero}, TRAP_GUESS);
    Node *count = add_binary(graph, IR_MINIMUM, length, array_length_of(builder, original, TYPE_REFERENCE));
    Node *copy = new_array(builder, class, TYPE_REFERENCE, length);
    copy_elements(builder, (Node *[]){original, zero, copy, zero, count}, TYPE_REFERENCE);
    push(builder, copy);
    return true;
}

/* Array.newArray and Unsafe.allocateUninitializedArray0, whose last two arguments are a component type and a length. */
static bool build_new_array(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node *const *arguments = call->arguments + call->target->argument_count - 2;
    if (was_misjudged(builder))
        return false;
    guard_non_null(builder, arguments[0]);
    Node *component = class_of_mirror(builder, arguments[0]);
    if (node_is_constant(component)) {
        Class *class = component->value ? class_at((ClassId)component->value)->array_class : NULL;
        if (class)
            push(builder, new_array(builder, constant_class(graph, class), class->element_type, arguments[1]));
        return class;
    }
    /* The array class is made on first use, so a zero here is no constant. */
    Node *address = add_with_constant(graph, IR_ADD, add_unary(graph, IR_ZERO_EXTEND, KIND_LONG, component),
                                      (int64_t)(VM_BASE + offsetof(Class, array_class)));
    Node *class = raw_load(builder, constant_null(graph), address, TYPE_INT);
    guard(builder, (Test){IF_NOT_EQUAL, class, constant_int(graph, 0)}, TRAP_CLASS);
    Node *shape = add_metadata(graph, class, offsetof(Class, shape), TYPE_BYTE);
    guard(builder, (Test){IF_EQUAL, shape, constant_int(graph, SHAPE_REFERENCE_ARRAY)}, TRAP_GUESS);
    push(builder, new_array(builder, class, TYPE_REFERENCE, arguments[1]));
    return true;
}

static bool build_length(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node *array = call->arguments[0];
    guard_non_null(builder, array);
    Node *element = add_metadata(graph, class_of(builder, array), offsetof(Class, element_type), TYPE_BYTE);
    guard(builder, (Test){IF_NOT_EQUAL, element, constant_int(graph, 0)}, TRAP_EXCEPTION);
    push(builder, array_length_of(builder, array, 0));
    return true;
}

/* StringUTF16.getChar and putChar. The library promises the bounds; they are checked all the same. */
static bool build_wide_character(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    Graph *graph = builder->graph;
    Node *bytes = call->arguments[0];
    Node *index = call->arguments[1];
    guard_non_null(builder, bytes);
    Node *length = add_with_constant(graph, IR_SHIFT_RIGHT, array_length_of(builder, bytes, TYPE_BYTE), 1);
    guard(builder, (Test){IF_BELOW, index, length}, TRAP_EXCEPTION);
    Node *offset = element_offset(graph, index, TYPE_CHAR, array_data_offset(TYPE_BYTE));
    if (call->target->result_type == TYPE_VOID)
        raw_store(builder, bytes, offset, TYPE_CHAR, call->arguments[2]);
    else
        push(builder, raw_load(builder, bytes, offset, TYPE_CHAR));
    return true;
}

/* The bits that differ in the eight bytes before element `end` of two byte arrays. Those before the first element are
 * the class and the length. */
static Node *difference_before(Builder *builder, Node *const *arrays, Node *end)
{
    _Static_assert(offsetof(ObjectHeader, class) + sizeof(ClassId) == ARRAY_LENGTH_OFFSET, "the two are adjacent");
    Node *offset = element_offset(builder->graph, end, TYPE_BYTE, array_data_offset(TYPE_BYTE) - sizeof(int64_t));
    Node *first = raw_load(builder, arrays[0], offset, TYPE_LONG);
    return add_binary(builder->graph, IR_XOR, first, raw_load(builder, arrays[1], offset, TYPE_LONG));
}

/* StringLatin1.equals, which serves both encodings. Two words, which may overlap, hold most strings. */
static bool build_bytes_equal(Builder *builder, const Call *call, const Intrinsic *intrinsic)
{
    enum { WORD = sizeof(int64_t) };
    Graph *graph = builder->graph;
    Node *const *arrays = call->arguments;
    guard_non_null(builder, arrays[0]);
    guard_non_null(builder, arrays[1]);
    Node *length = array_length_of(builder, arrays[0], TYPE_BYTE);
    Path *unequal = NULL;
    Path *longer = NULL;
    split(builder, (Test){IF_EQUAL, length, array_length_of(builder, arrays[1], TYPE_BYTE)}, 0.7F, &unequal);
    if (graph->block) {
        Node *start = difference_before(builder, arrays, add_with_constant(graph, IR_MINIMUM, length, WORD));
        Node *difference = add_binary(graph, IR_OR, start, difference_before(builder, arrays, length));
        split(builder, (Test){IF_EQUAL, difference, constant_long(graph, 0)}, 0.7F, &unequal);
    }
    if (graph->block)
        split(builder, (Test){IF_AT_MOST, length, constant_int(graph, 2 * WORD)}, 0.9F, &longer);
    if (graph->block)
        push(builder, constant_int(graph, true));
    suspend(builder, call->done);
    merge(builder, longer, NULL);
    if (graph->block)
        push(builder,
             add_leaf_call(builder, node_new(graph, IR_CALL_LEAF, KIND_INT, 2, arrays), LEAF_BYTES_EQUAL, false));
    suspend(builder, call->done);
    merge(builder, unequal, NULL);
    if (graph->block)
        push(builder, constant_int(graph, false));
    return true;
}

const Intrinsic array_intrinsics[] = {
    {"java/lang/System", "arraycopy", "(", build_copy, 0},
    {"java/lang/Object", "clone", "()", build_clone, 0},
    {"java/util/Arrays", "copyOf", "([Ljava/lang/Object;ILjava/lang/Class;)", build_copy_of, 0},
    {"java/lang/reflect/Array", "getLength", "(", build_length, 0},
    {"java/lang/reflect/Array", "newArray", "(", build_new_array, 0},
    {"jdk/internal/misc/Unsafe", "allocateUninitializedArray0", "(", build_new_array, 0},
    {"java/lang/StringLatin1", "equals", "([B[B)", build_bytes_equal, 0},
    {"java/lang/StringUTF16", "getChar", "([BI)", build_wide_character, 0},
    {"java/lang/StringUTF16", "putChar", "([BII)", build_wide_character, 0},
    {0},
};

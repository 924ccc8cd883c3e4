/* worker/jit/build/instructions.c: one instruction at a time; here those for locals, arithmetic, branches and locks. */
#include "worker/classfile/descriptor.h"
#include "worker/jit/build/builder.h"
#include "worker/jit/leaves.h"

enum {
    MAX_LOCKS = 32,
    /* A branch is taken for one-sided once it has gone the other way this often. */
    PRUNING_COUNT = 8,
};

static void build_local_access(Builder *builder, Opcode access, uint32_t local)
{
    Activation *activation = builder->activation;
    Node **values = activation->frame.values;
    const uint8_t *bytes = activation->method->info->code.bytes + activation->bci;
    if (access == OP_IINC) {
        int step = bytes[0] == OP_WIDE ? (int16_t)bytes_u2(bytes + 4) : (int8_t)bytes[2];
        values[local] = add_with_constant(builder->graph, IR_ADD, values[local], step);
    } else if (access <= OP_ALOAD) {
        push(builder, values[local]);
    } else {
        values[local] = pop(builder);
        if (kind_is_wide(values[local]->kind))
            values[local + 1] = NULL;
    }
}

static Node *loadable_constant(Builder *builder, uint16_t index)
{
    Graph *graph = builder->graph;
    Class *owner = builder->activation->method->owner;
    const ClassFile *file = owner->file;
    ConstantTag tag = file->tags[index];
    uint64_t bits = file->constants[index].bits;
    if (tag == CONSTANT_INTEGER || tag == CONSTANT_FLOAT)
        return constant_of(graph, tag == CONSTANT_FLOAT ? KIND_FLOAT : KIND_INT, (int64_t)bits);
    if (tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE)
        return constant_of(graph, tag == CONSTANT_LONG ? KIND_LONG : KIND_DOUBLE,
                           (int64_t)(bits << 32 | file->constants[index + 1].bits));
    if (tag == CONSTANT_CLASS)
        return linked_class(owner, index) ? constant_mirror(graph, linked_class(owner, index)) : NULL;
    const Ref *global = linked_constant(owner, index);
    if (!global)
        return NULL;
    Node *object = constant_in_global(graph, global);
    BasicType type =
        tag == CONSTANT_DYNAMIC ? descriptor_type(classfile_member(file, index).descriptor->text[0]) : TYPE_REFERENCE;
    if (type == TYPE_REFERENCE)
        return object;
    return constant_in_object(graph, object, class_declared_field(object->bound, "value")->offset, type);
}

static void build_constant(Builder *builder, const uint8_t *bytes)
{
    Graph *graph = builder->graph;
    Opcode opcode = bytes[0];
    Node *value;
    if (opcode == OP_ACONST_NULL)
        value = constant_null(graph);
    else if (opcode <= OP_ICONST_5)
        value = constant_int(graph, (int)opcode - OP_ICONST_0);
    else if (opcode <= OP_LCONST_1)
        value = constant_long(graph, opcode - OP_LCONST_0);
    else if (opcode <= OP_FCONST_2)
        value = constant_floating(graph, KIND_FLOAT, opcode - OP_FCONST_0);
    else if (opcode <= OP_DCONST_1)
        value = constant_floating(graph, KIND_DOUBLE, opcode - OP_DCONST_0);
    else if (opcode <= OP_SIPUSH)
        value = constant_int(graph, opcode == OP_BIPUSH ? (int8_t)bytes[1] : (int16_t)bytes_u2(bytes + 1));
    else
        value = loadable_constant(builder, opcode == OP_LDC ? bytes[1] : bytes_u2(bytes + 1));
    if (value)
        push(builder, value);
    else
        trap(builder, TRAP_UNREACHED, state_before(builder));
}

static void build_stack_operation(Builder *builder, Opcode opcode)
{
    AbstractFrame *frame = &builder->activation->frame;
    Node **end = operand_stack(builder) + frame->stack_count;
    if (opcode <= OP_POP2) {
        frame->stack_count -= opcode == OP_POP ? 1 : 2;
        return;
    }
    /* A swap is a dup_x1 and a pop. */
    size_t copied = opcode >= OP_DUP2 && opcode != OP_SWAP ? 2 : 1;
    size_t count = copied + (opcode == OP_SWAP ? 1 : (opcode - OP_DUP) % 3);
    memmove(end - count + copied, end - count, count * sizeof *end);
    memmove(end - count, end, copied * sizeof *end);
    frame->stack_count += opcode == OP_SWAP ? 0 : copied;
}

static void build_binary(Builder *builder, Opcode opcode)
{
    static const Operation of_four_kinds[] = {IR_ADD, IR_SUBTRACT, IR_MULTIPLY, IR_DIVIDE, IR_REMAINDER};
    static const Operation of_two_kinds[] = {IR_SHIFT_LEFT, IR_SHIFT_RIGHT, IR_SHIFT_UNSIGNED, IR_AND, IR_OR, IR_XOR};
    Graph *graph = builder->graph;
    Operation operation =
        opcode < OP_INEG ? of_four_kinds[(opcode - OP_IADD) / 4] : of_two_kinds[(opcode - OP_ISHL) / 2];
    Node *right = pop(builder);
    Node *left = pop(builder);
    if (operation == IR_REMAINDER && kind_is_floating(left->kind)) {
        Node *call = NODE(graph, IR_CALL_LEAF, left->kind, left, right);
        call->value = left->kind == KIND_FLOAT ? LEAF_FLOAT_REMAINDER : LEAF_DOUBLE_REMAINDER;
        call->flags = NODE_READS_ONLY;
        push(builder, node_insert(graph, call));
        return;
    }
    bool divides = (operation == IR_DIVIDE || operation == IR_REMAINDER) && !kind_is_floating(left->kind);
    if (divides && !build_check(builder, (Test){IF_NOT_EQUAL, right, constant_of(graph, right->kind, 0)},
                                FAILED_DIVISOR_CHECK, NULL, NULL))
        return;
    push(builder, add_binary(graph, operation, left, right));
}

static void build_comparison(Builder *builder, Opcode opcode)
{
    /* If a guard on the result restarts from here, nothing needs the result itself. */
    Activation *activation = builder->activation;
    Opcode next = activation->method->info->code.bytes[activation->bci + 1];
    if (next >= OP_IFEQ && next <= OP_IFLE && activation->bci != activation->flow_block->last)
        activation->lent = state_before(builder);
    Node *right = pop(builder);
    Node *left = pop(builder);
    Node *comparison = NODE(builder->graph, IR_COMPARE, KIND_INT, left, right);
    comparison->value = opcode == OP_FCMPG || opcode == OP_DCMPG ? 1 : -1;
    push(builder, graph_add(builder->graph, comparison));
}

static Test pop_test(Builder *builder, Opcode opcode)
{
    static const Condition conditions[] = {IF_EQUAL, IF_NOT_EQUAL, IF_LESS, IF_AT_LEAST, IF_GREATER, IF_AT_MOST};
    Node *top = pop(builder);
    if (opcode >= OP_IFNULL)
        return (Test){conditions[opcode - OP_IFNULL], top, constant_null(builder->graph)};
    Condition condition = conditions[(opcode - OP_IFEQ) % COUNT_OF(conditions)];
    if (opcode <= OP_IFLE)
        return (Test){condition, top, constant_int(builder->graph, 0)};
    return (Test){condition, pop(builder), top};
}

static void build_branch(Builder *builder, Opcode opcode)
{
    Activation *activation = builder->activation;
    const Branch *profile = cell_branch(current_cell(builder));
    uint32_t targets[] = {activation->bci + 3, activation->bci + profile->offset};
    Test test = pop_test(builder, opcode);
    bool usual = profile->counts[1] > profile->counts[0];
    if (builder->prunes && !profile->counts[!usual] && profile->counts[usual] >= PRUNING_COUNT &&
        test_decide(builder->graph, &test) == SOMETIMES) {
        guard(builder, usual ? test : test_negated(test), TRAP_UNREACHED);
        jump_to(builder, targets[usual]);
        return;
    }
    Path *not_taken = NULL;
    split(builder, test, branch_probability(profile), &not_taken);
    jump_to(builder, targets[1]);
    merge(builder, not_taken, NULL);
    jump_to(builder, targets[0]);
}

void build_lock(Builder *builder, Node *object, FrameState *state)
{
    AbstractFrame *frame = &builder->activation->frame;
    node_insert(builder->graph, NODE(builder->graph, IR_LOCK, KIND_VOID, object))->state = state;
    HeldLock *lock = POOL_NEW(&builder->graph->pool, HeldLock, 1);
    *lock = (HeldLock){frame->locks, object};
    frame->locks = lock;
    if (++frame->lock_count > MAX_LOCKS)
        graph_fail(builder->graph, "too many locks");
    forget_memory(builder);
}

void build_unlock(Builder *builder, AbstractFrame *frame)
{
    node_insert(builder->graph, node_new(builder->graph, IR_UNLOCK, KIND_VOID, 0, NULL))->locked = frame->locks->object;
    frame->locks = frame->locks->older;
    frame->lock_count--;
}

static uint32_t method_lock_count(const Method *method)
{
    return method->access & ACC_SYNCHRONIZED ? 1 : 0;
}

/* Anything but leaving the newest lock is for the interpreter. */
static void build_monitor_exit(Builder *builder)
{
    Graph *graph = builder->graph;
    AbstractFrame *frame = &builder->activation->frame;
    Node *object = pop(builder);
    if (frame->lock_count <= method_lock_count(builder->activation->method)) {
        trap(builder, TRAP_EXCEPTION, state_before(builder));
        return;
    }
    if (object != frame->locks->object) {
        graph->irregular_locks |= frame->locks->object != NULL;
        Node *newest = node_insert(graph, node_new(graph, IR_NEWEST_LOCK, KIND_REF, 0, NULL));
        guard(builder, (Test){IF_EQUAL, object, newest}, TRAP_EXCEPTION);
    }
    build_unlock(builder, frame);
}

void build_return(Builder *builder)
{
    Graph *graph = builder->graph;
    Activation *activation = builder->activation;
    BasicType type = activation->method->result_type;
    Node *result = type == TYPE_VOID ? NULL : add_narrowing(graph, type, pop(builder));
    if (activation->frame.lock_count)
        build_unlock(builder, &activation->frame);
    if (!activation->caller) {
        finish_block(builder, node_new(graph, IR_RETURN, KIND_VOID, result != NULL, &result));
        return;
    }
    Activation *caller = builder->activation = activation->caller;
    AbstractFrame in_call = caller->frame;
    caller->frame = frame_copy(builder, caller);
    if (result)
        push(builder, result);
    suspend(builder, activation->returns);
    caller->frame = in_call;
    builder->activation = activation;
}

static void build_checked_return(Builder *builder)
{
    const Activation *activation = builder->activation;
    if (current_cell(builder)->opcode == OP_RETURN_CONSTRUCTED)
        graph_fail(builder->graph, "registers finalizers");
    else if (activation->frame.lock_count != method_lock_count(activation->method))
        trap(builder, TRAP_EXCEPTION, state_before(builder));
    else
        build_return(builder);
}

/* The instructions that are alone of their kind. */
static void build_other(Builder *builder, Opcode opcode)
{
    const Activation *activation = builder->activation;
    switch (opcode) {
    case OP_GOTO:
    case OP_GOTO_W:
        jump_to(builder, bytecode_branch_target(activation->method->info->code.bytes, activation->bci));
        return;
    case OP_TABLESWITCH:
    case OP_LOOKUPSWITCH: build_switch(builder); return;
    case OP_NEW:
    case OP_NEWARRAY:
    case OP_ANEWARRAY:
    case OP_MULTIANEWARRAY: build_allocation(builder); return;
    case OP_CHECKCAST:
    case OP_INSTANCEOF: build_type_test(builder); return;
    case OP_MONITOREXIT: build_monitor_exit(builder); return;
    default: break;
    }
    Node *object = pop(builder);
    if (!build_null_check(builder, object))
        return;
    if (opcode == OP_ARRAYLENGTH)
        push(builder, array_length_of(builder, object, 0));
    else if (opcode == OP_ATHROW)
        build_throw(builder, object);
    else
        build_lock(builder, object, state_before(builder));
}

void build_instruction(Builder *builder)
{
    static const BasicType element_types[] = {TYPE_INT,       TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE,
                                              TYPE_REFERENCE, TYPE_BYTE, TYPE_CHAR,  TYPE_SHORT};
    const Activation *activation = builder->activation;
    const uint8_t *code = activation->method->info->code.bytes;
    Graph *graph = builder->graph;
    Opcode opcode = code[activation->bci];
    uint32_t local;
    Opcode access = bytecode_local_access(code, activation->bci, &local);
    if (access != OP_NOP) {
        build_local_access(builder, access, local);
        return;
    }
    assume_linked(graph, activation->method, activation->bci);
    switch (opcode) {
    case OP_NOP: break;
    case OP_ACONST_NULL ... OP_LDC2_W: build_constant(builder, code + activation->bci); break;
    case OP_IALOAD ... OP_SALOAD: build_element_load(builder, element_types[opcode - OP_IALOAD]); break;
    case OP_IASTORE ... OP_SASTORE: build_element_store(builder, element_types[opcode - OP_IASTORE]); break;
    case OP_POP ... OP_SWAP: build_stack_operation(builder, opcode); break;
    case OP_IADD ... OP_DREM:
    case OP_ISHL ... OP_LXOR: build_binary(builder, opcode); break;
    case OP_INEG ... OP_DNEG:
    case OP_I2L ... OP_D2F: {
        Kind kind = kind_of_type(descriptor_type(opcode_info[opcode].pushes[0]));
        push(builder, add_unary(graph, opcode <= OP_DNEG ? IR_NEGATE : IR_CONVERT, kind, pop(builder)));
        break;
    }
    case OP_I2B ... OP_I2S:
        push(builder, add_narrowing(graph, element_types[5 + opcode - OP_I2B], pop(builder)));
        break;
    case OP_LCMP ... OP_DCMPG: build_comparison(builder, opcode); break;
    case OP_IFEQ ... OP_IF_ACMPNE:
    case OP_IFNULL ... OP_IFNONNULL: build_branch(builder, opcode); break;
    case OP_IRETURN ... OP_RETURN: build_checked_return(builder); break;
    case OP_GETSTATIC ... OP_PUTFIELD: build_field_access(builder); break;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: build_invoke(builder); break;
    default: build_other(builder, opcode); break;
    }
}

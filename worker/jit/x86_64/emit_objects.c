/* worker/jit/x86_64/emit_objects.c: the fast paths of allocation, locking, subtype tests and interface dispatch. */
#include "worker/jit/backend/emitter.h"

/* ---- Allocation. The buffer is zeroed, and a request that is too large for it simply does not fit. ---- */

/* SCRATCH holds the buffer's new top. */
static void claim_words(Assembler *assembler, Fragment *slow)
{
    asm_alu(assembler, ALU_CMP, WIDE, SCRATCH, THREAD_FIELD(buffer.end));
    asm_branch(assembler, CC_ABOVE, slow);
    asm_move(assembler, THREAD_FIELD(buffer.top), direct(SCRATCH));
}

static void store_word(Assembler *assembler, Operand to, Register value, int64_t constant)
{
    asm_instruction(assembler, value == NO_REGISTER ? X86_STORE_IMMEDIATE : X86_STORE, value == NO_REGISTER ? 0 : value,
                    to);
    if (value == NO_REGISTER)
        asm_immediate(assembler, constant, 4);
}

static void emit_new_object(Emitter *emitter, const Class *class, Register result)
{
    Assembler *assembler = &emitter->assembler;
    Fragment *slow = asm_label(assembler);
    asm_move(assembler, direct(result), THREAD_FIELD(buffer.top));
    asm_instruction(assembler, X86_LEA | WIDE, SCRATCH, based(result, class->instance_words));
    claim_words(assembler, slow);
    store_word(assembler, in_object(result, offsetof(ObjectHeader, class)), NO_REGISTER, metadata_id(class));
    emit_slow_request(emitter, slow,
                      (CodeSite){.kind = SITE_NEW_OBJECT, .detail = metadata_id(class), .result = (uint8_t)result});
    emitter->marked_object = emitter->new_object = emitter->node;
}

static void emit_box(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    unsigned width = width_of(node->inputs[0]->kind);
    Register value = use_register(emitter, node->inputs[0]);
    Register result = define(emitter, 0);
    Fragment *uncached = asm_label(assembler);
    Fragment *done = asm_label(assembler);
    load_constant(emitter, result, node->inputs[1]);
    asm_instruction(assembler, X86_LEA | width, SCRATCH, based(value, -BOX_CACHE_LOW));
    asm_alu_immediate(assembler, ALU_CMP, width, direct(SCRATCH),
                      (int32_t)constant_detail(emitter->graph, node->inputs[1]));
    asm_branch(assembler, CC_NOT_BELOW, uncached);
    asm_instruction(assembler, X86_LEA | WIDE, result, in_object(result, array_data_offset(TYPE_REFERENCE)));
    asm_instruction(assembler, X86_LOAD, result, indexed(result, SCRATCH, type_size_shift(TYPE_REFERENCE), 0));
    asm_jump(assembler, done);
    asm_bind(assembler, uncached);
    if (node->operation == IR_BOX) {
        emit_new_object(emitter, node->bound, result);
        asm_instruction(assembler, X86_STORE | width, value, in_object(result, node->field->offset));
    }
    asm_bind(assembler, done);
}

static void emit_new_array(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    Node *class = node->inputs[1];
    Register length = use_register(emitter, node->inputs[0]);
    Register class_register = node_is_constant(class) ? NO_REGISTER : use_register(emitter, class);
    Register result = define(emitter, 0);
    Fragment *slow = asm_label(assembler);
    /* The length counts as unsigned, so a negative one is huge. */
    asm_move(assembler, direct(result), THREAD_FIELD(buffer.top));
    asm_load_immediate(assembler, SCRATCH, array_data_offset(node->type) + 7);
    asm_instruction(assembler, X86_LEA | WIDE, SCRATCH, indexed(SCRATCH, length, type_size_shift(node->type), 0));
    asm_shift(assembler, SHIFT_SHR, WIDE, SCRATCH, 3);
    asm_alu(assembler, ALU_ADD, WIDE, SCRATCH, direct(result));
    claim_words(assembler, slow);
    store_word(assembler, in_object(result, offsetof(ObjectHeader, class)), class_register, class->value);
    store_word(assembler, in_object(result, ARRAY_LENGTH_OFFSET), length, 0);
    emit_slow_request(emitter, slow,
                      (CodeSite){.kind = SITE_NEW_ARRAY,
                                 .detail = node_is_constant(class) ? (uint32_t) class->value : 0,
                                 .operands = {(uint8_t)length, (uint8_t)MAX(class_register, 0)},
                                 .result = (uint8_t)result});
}

static void emit_new_nested_array(Emitter *emitter, const Node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++)
        emit_to_transfer(emitter, node->inputs[i], FIRST_OVERFLOW_PLACE + i);
    Register result = define(emitter, 0);
    emit_request(emitter, (CodeSite){.kind = SITE_NEW_NESTED_ARRAY,
                                     .detail = metadata_id(node->class),
                                     .operands = {(uint8_t)node->input_count},
                                     .result = (uint8_t)result});
}

static void emit_new_exception(Emitter *emitter, const Node *node)
{
    Register first = use_register(emitter, node->inputs[0]);
    Register second = use_register(emitter, node->inputs[1]);
    Register result = define(emitter, 0);
    emit_request(emitter, (CodeSite){.kind = SITE_NEW_EXCEPTION,
                                     .detail = (uint32_t)node->value,
                                     .operands = {(uint8_t)first, (uint8_t)second},
                                     .result = (uint8_t)result});
}

/* ---- Locks, as monitor.h describes them. One carrier needs no atomic instruction. ---- */

static Register take_for_atomics(Emitter *emitter)
{
    return graph_needs_atomics(emitter->graph) ? take_temporary(emitter, GENERAL_REGISTERS) : NO_REGISTER;
}

/* Adds `change` to the mark word, whose value is in SCRATCH. Goes to `slow` if another carrier has changed it. */
static void change_mark(Assembler *assembler, Register object, int32_t change, Register temporary, Fragment *slow)
{
    if (temporary == NO_REGISTER) {
        asm_alu_immediate(assembler, ALU_ADD, 0, direct(SCRATCH), change);
        asm_instruction(assembler, X86_STORE, SCRATCH, in_object(object, 0));
        return;
    }
    asm_instruction(assembler, X86_LEA, temporary, based(SCRATCH, change));
    asm_plain(assembler, X86_LOCK, NO_REGISTER);
    asm_instruction(assembler, X86_CMPXCHG, temporary, in_object(object, 0));
    asm_branch(assembler, CC_NOT_EQUAL, slow);
}

static void emit_lock(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    Register object = use_register(emitter, node->inputs[0]);
    Register entry = take_temporary(emitter, GENERAL_REGISTERS);
    Register temporary = take_for_atomics(emitter);
    Fragment *taken = asm_label(assembler);
    Fragment *search = asm_label(assembler);
    Fragment *slow = asm_label(assembler);
    Fragment *push = asm_label(assembler);
    asm_move(assembler, direct(entry), THREAD_FIELD(lock_top));
    asm_alu(assembler, ALU_CMP, WIDE, entry, THREAD_FIELD(lock_end));
    asm_branch(assembler, CC_NOT_BELOW, slow);
    asm_move(assembler, based(entry, 0), direct(object));
    asm_instruction(assembler, X86_LOAD, SCRATCH, in_object(object, 0));
    asm_instruction(assembler, X86_TEST_BYTE_IMMEDIATE, 0, direct(SCRATCH));
    asm_immediate(assembler, MARK_LOCKED | MARK_INFLATED, 1);
    asm_branch(assembler, CC_NOT_EQUAL, taken);
    change_mark(assembler, object, MARK_LOCKED, temporary, slow);

    Chain *hot = begin_slow_path(emitter, taken, push);
    asm_move(assembler, direct(SCRATCH), direct(entry));
    asm_bind(assembler, search);
    asm_alu(assembler, ALU_CMP, WIDE, SCRATCH, THREAD_FIELD(locks));
    asm_branch(assembler, CC_EQUAL, slow);
    asm_alu_immediate(assembler, ALU_SUB, WIDE, direct(SCRATCH), sizeof(LockEntry));
    asm_alu(assembler, ALU_CMP, 0, object, based(SCRATCH, offsetof(LockEntry, object)));
    asm_branch(assembler, CC_NOT_EQUAL, search);
    store_word(assembler, based(entry, offsetof(LockEntry, recursive)), NO_REGISTER, 1);
    end_slow_path(emitter, hot, push);

    asm_alu_immediate(assembler, ALU_ADD, WIDE, direct(entry), sizeof(LockEntry));
    asm_move(assembler, THREAD_FIELD(lock_top), direct(entry));
    emit_slow_request(emitter, slow, (CodeSite){.kind = SITE_LOCK, .operands = {(uint8_t)object}});
}

static void emit_unlock(Emitter *emitter)
{
    Assembler *assembler = &emitter->assembler;
    Register object = take_temporary(emitter, GENERAL_REGISTERS);
    Register entry = take_temporary(emitter, GENERAL_REGISTERS);
    Register temporary = take_for_atomics(emitter);
    Fragment *pop = asm_label(assembler);
    Fragment *slow = asm_label(assembler);
    asm_move(assembler, direct(entry), THREAD_FIELD(lock_top));
    asm_alu_immediate(assembler, ALU_SUB, WIDE, direct(entry), sizeof(LockEntry));
    asm_alu_immediate(assembler, ALU_CMP, 0, based(entry, offsetof(LockEntry, recursive)), 0);
    asm_branch(assembler, CC_NOT_EQUAL, pop);
    asm_instruction(assembler, X86_LOAD, object, based(entry, offsetof(LockEntry, object)));
    asm_instruction(assembler, X86_LOAD, SCRATCH, in_object(object, 0));
    asm_instruction(assembler, X86_TEST_BYTE_IMMEDIATE, 0, direct(SCRATCH));
    asm_immediate(assembler, MARK_INFLATED, 1);
    asm_branch(assembler, CC_NOT_EQUAL, slow);
    change_mark(assembler, object, -MARK_LOCKED, temporary, slow);
    asm_bind(assembler, pop);
    asm_move(assembler, THREAD_FIELD(lock_top), direct(entry));
    emit_slow_request(emitter, slow, (CodeSite){.kind = SITE_UNLOCK, .operands = {(uint8_t)object}});
}

/* ---- A class's lookup table ---- */

/* Searches from the index in `result` for the key in a register, or else `constant_key`, and leaves the entry's value
 * in `result`. Goes to `missing` at an empty entry. The order of the loads is that of lookups_find. */
static void emit_lookup(Emitter *emitter, Register class, Register key, uint32_t constant_key, Fragment *missing)
{
    Assembler *assembler = &emitter->assembler;
    Register index = emitter->result;
    Fragment *probe = asm_label(assembler);
    Fragment *other = asm_label(assembler);
    Fragment *found = asm_label(assembler);
    Operand entry = indexed(SCRATCH, index, 3, offsetof(LookupEntry, key));
    asm_bind(assembler, probe);
    asm_alu(assembler, ALU_AND, 0, index, in_metadata(class, offsetof(Class, lookup_mask)));
    asm_move(assembler, direct(SCRATCH), in_metadata(class, offsetof(Class, lookups)));
    if (key == NO_REGISTER)
        asm_alu_immediate(assembler, ALU_CMP, 0, entry, (int32_t)constant_key);
    else
        asm_alu(assembler, ALU_CMP, 0, key, entry);
    asm_branch(assembler, CC_NOT_EQUAL, other);
    Chain *hot = begin_slow_path(emitter, other, found);
    asm_alu_immediate(assembler, ALU_CMP, 0, entry, 0);
    asm_branch(assembler, CC_EQUAL, missing);
    asm_alu_immediate(assembler, ALU_ADD, 0, direct(index), 1);
    asm_jump(assembler, probe);
    end_slow_path(emitter, hot, found);
    asm_instruction(assembler, X86_LOAD, index, indexed(SCRATCH, index, 3, offsetof(LookupEntry, value)));
}

static void emit_find_method(Emitter *emitter, const Node *node)
{
    Register class = use_register(emitter, node->inputs[0]);
    Register result = define(emitter, 0);
    Fragment *missing = asm_label(&emitter->assembler);
    MethodId key = metadata_id(node->method);
    asm_load_immediate(&emitter->assembler, result, lookup_start(key));
    emit_lookup(emitter, class, NO_REGISTER, key, missing);
    emit_slow_request(
        emitter, missing,
        (CodeSite){.kind = SITE_FIND_METHOD, .detail = key, .operands = {(uint8_t) class}, .result = (uint8_t)result});
}

static void emit_is_subtype(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    Node *wanted = node->inputs[1];
    bool is_secondary =
        node_is_constant(wanted) && wanted->value && class_at((ClassId)wanted->value)->depth == DISPLAY_DEPTH;
    Register class = use_register(emitter, node->inputs[0]);
    Register super = is_secondary ? NO_REGISTER : use_register(emitter, wanted);
    Register result = define(emitter, 0);
    Fragment *missing = asm_label(assembler);
    Fragment *done = asm_label(assembler);
    CodeSite site = {
        .kind = SITE_SUBTYPE, .operands = {(uint8_t) class, (uint8_t)MAX(super, 0)}, .result = (uint8_t)result};
    if (is_secondary) {
        site.detail = (uint32_t)wanted->value;
        asm_load_immediate(assembler, result, lookup_start(site.detail));
    } else {
        Fragment *secondary = asm_label(assembler);
        asm_instruction(assembler, X86_MOVZX_BYTE, SCRATCH, in_metadata(super, offsetof(Class, depth)));
        asm_alu_immediate(assembler, ALU_CMP, 0, direct(SCRATCH), DISPLAY_DEPTH);
        asm_branch(assembler, CC_EQUAL, secondary);
        asm_instruction(assembler, X86_LEA, SCRATCH, indexed(class, SCRATCH, 2, 0));
        asm_alu(assembler, ALU_XOR, 0, result, direct(result));
        asm_alu(assembler, ALU_CMP, 0, super, in_metadata(SCRATCH, offsetof(Class, display)));
        asm_instruction(assembler, X86_SET + CC_EQUAL, 0, direct(result));
        asm_jump(assembler, done);
        asm_bind(assembler, secondary);
        asm_instruction(assembler, X86_IMUL_IMMEDIATE, result, direct(super));
        asm_immediate(assembler, LOOKUP_MULTIPLIER, 4);
        asm_shift(assembler, SHIFT_SHR, 0, result, LOOKUP_SHIFT);
    }
    emit_lookup(emitter, class, super, site.detail, missing);
    emit_slow_request(emitter, missing, site);
    asm_bind(assembler, done);
}

static void emit_class_is_open(Emitter *emitter, const Node *node)
{
    Assembler *assembler = &emitter->assembler;
    Register result = define(emitter, 0);
    Fragment *done = asm_label(assembler);
    asm_alu(assembler, ALU_XOR, 0, result, direct(result));
    asm_move(assembler, direct(SCRATCH), in_metadata(NO_REGISTER, metadata_id(node->class) + offsetof(Class, gate)));
    asm_instruction(assembler, X86_TEST | WIDE, SCRATCH, direct(SCRATCH));
    asm_branch(assembler, CC_EQUAL, done);
    asm_alu(assembler, ALU_CMP, WIDE, SCRATCH, direct(THREAD));
    asm_bind(assembler, done);
    asm_instruction(assembler, X86_SET + CC_EQUAL, 0, direct(result));
}

void emit_object_operation(Emitter *emitter, Node *node)
{
    Assembler *assembler = &emitter->assembler;
    switch (node->operation) {
    case IR_MIRROR:
        asm_move(assembler, direct(SCRATCH),
                 in_metadata(use_register(emitter, node->inputs[0]), offsetof(Class, mirror)));
        asm_instruction(assembler, X86_LOAD, define(emitter, ANY_OPERAND), based(SCRATCH, 0));
        break;
    case IR_IS_SUBTYPE: emit_is_subtype(emitter, node); break;
    case IR_FIND_METHOD: emit_find_method(emitter, node); break;
    case IR_CLASS_IS_OPEN: emit_class_is_open(emitter, node); break;
    case IR_CURRENT_THREAD: asm_instruction(assembler, X86_LOAD, define(emitter, 0), THREAD_FIELD(object)); break;
    case IR_NEWEST_LOCK: {
        Register result = define(emitter, 0);
        asm_move(assembler, direct(SCRATCH), THREAD_FIELD(lock_top));
        asm_instruction(assembler, X86_LOAD, result, based(SCRATCH, -(int64_t)sizeof(LockEntry)));
        break;
    }
    case IR_CACHED_BOX:
    case IR_BOX: emit_box(emitter, node); break;
    case IR_NEW_OBJECT: emit_new_object(emitter, node->class, define(emitter, 0)); break;
    case IR_NEW_EXCEPTION: emit_new_exception(emitter, node); break;
    case IR_NEW_ARRAY: emit_new_array(emitter, node); break;
    case IR_NEW_NESTED_ARRAY: emit_new_nested_array(emitter, node); break;
    case IR_LOCK: emit_lock(emitter, node); break;
    default: emit_unlock(emitter); break;
    }
}

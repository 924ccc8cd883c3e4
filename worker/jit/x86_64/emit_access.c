/* worker/jit/x86_64/emit_access.c: loads, stores and atomic updates, with their barriers. */
#include "worker/jit/backend/emitter.h"

static const int64_t cards_from_heap = (int64_t)(CARDS_BASE - HEAP_BASE);

static void note_possible_fault(Emitter *emitter)
{
    if (emitter->node->flags & NODE_MAY_FAULT)
        record_site(emitter, (CodeSite){.kind = SITE_FAULT, .detail = TRAP_EXCEPTION}, 1);
}

/* The registers that an address is made from. Nothing is written to SCRATCH until address_of. */
typedef struct {
    Register base;
    Register index;
} AddressParts;

static bool is_small_constant(const Node *index)
{
    enum { LARGEST = 1 << 27 };
    return node_is_constant(index) && index->value >= 0 && index->value < LARGEST;
}

static AddressParts use_address(Emitter *emitter, const Node *node)
{
    Operation operation = node->operation;
    bool raw = operation == IR_LOAD_RAW || operation >= IR_STORE_RAW;
    bool has_index = raw || operation == IR_LOAD_ELEMENT || operation == IR_STORE_ELEMENT;
    AddressParts parts = {NO_REGISTER, NO_REGISTER};
    if (!raw || !node_equals(node->inputs[0], 0))
        parts.base = use_register(emitter, node->inputs[0]);
    if (has_index && (!is_small_constant(node->inputs[1]) || (raw && !(node->flags & NODE_HEAP_BASED))))
        parts.index = use_register(emitter, node->inputs[1]);
    return parts;
}

static Operand raw_address(Assembler *assembler, const Node *node, AddressParts parts)
{
    if (parts.base == NO_REGISTER)
        return based(parts.index, 0);
    if (parts.index == NO_REGISTER)
        return in_object(parts.base, node->inputs[1]->value);
    asm_instruction(assembler, X86_LEA | WIDE, SCRATCH, in_object(parts.base, 0));
    if (!(node->flags & NODE_HEAP_BASED)) {
        asm_instruction(assembler, X86_TEST, parts.base, direct(parts.base));
        asm_instruction(assembler, (X86_CMOV + CC_EQUAL) | WIDE, SCRATCH, direct(parts.base));
    }
    return indexed(SCRATCH, parts.index, 0, 0);
}

static Operand address_of(Emitter *emitter, const Node *node, AddressParts parts)
{
    Assembler *assembler = &emitter->assembler;
    switch (node->operation) {
    case IR_CLASS_OF: return in_object(parts.base, offsetof(ObjectHeader, class));
    case IR_ARRAY_LENGTH: return in_object(parts.base, ARRAY_LENGTH_OFFSET);
    case IR_METADATA: return in_metadata(parts.base, (size_t)node->value);
    case IR_LOAD_FIELD:
    case IR_STORE_FIELD: return in_object(parts.base, node->field->offset);
    case IR_LOAD_RAW:
    case IR_STORE_RAW: return raw_address(assembler, node, parts);
    default: break;
    }
    unsigned shift = type_size_shift(node->type);
    if (parts.index == NO_REGISTER)
        return in_object(parts.base, array_data_offset(node->type) + (node->inputs[1]->value << shift));
    if (emitter->scratch_array != node->inputs[0])
        asm_instruction(assembler, X86_LEA | WIDE, SCRATCH, in_object(parts.base, 0));
    emitter->scratch_array = node->inputs[0];
    return indexed(SCRATCH, parts.index, shift, array_data_offset(node->type));
}

/* See worker/gc/snapshot.h. Changes only the flags. */
static void keep_in_snapshot(Emitter *emitter, Operand address)
{
    enum { COMPARE_BYTE_IMMEDIATE = 0x80 };
    if (!snapshot_is_used())
        return;
    Assembler *assembler = &emitter->assembler;
    Fragment *slow = asm_label(assembler);
    Fragment *resume = asm_label(assembler);
    asm_instruction(assembler, COMPARE_BYTE_IMMEDIATE, ALU_CMP, SNAPSHOT_FIELD(is_active));
    asm_immediate(assembler, 0, 1);
    asm_branch(assembler, CC_NOT_EQUAL, slow);
    Chain *hot = begin_slow_path(emitter, slow, resume);
    asm_plain(assembler, X86_PUSH, SCRATCH);
    asm_instruction(assembler, X86_LEA | WIDE, SCRATCH, address);
    asm_call_address(assembler, stub_address(STUB_SHADE));
    asm_plain(assembler, X86_POP, SCRATCH);
    end_slow_path(emitter, hot, resume);
}

static void emit_load(Emitter *emitter, const Node *node)
{
    static const unsigned opcodes[TYPE_VOID] = {
        [TYPE_BOOLEAN] = X86_MOVSX_BYTE,
        [TYPE_BYTE] = X86_MOVSX_BYTE,
        [TYPE_CHAR] = X86_MOVZX_SHORT,
        [TYPE_SHORT] = X86_MOVSX_SHORT,
        [TYPE_INT] = X86_LOAD,
        [TYPE_REFERENCE] = X86_LOAD,
        [TYPE_LONG] = X86_LOAD | WIDE,
        [TYPE_FLOAT] = VEX_LOAD | PREFIX_F3,
        [TYPE_DOUBLE] = VEX_LOAD | PREFIX_F2,
    };
    Assembler *assembler = &emitter->assembler;
    BasicType type = node->operation == IR_CLASS_OF || node->operation == IR_ARRAY_LENGTH ? TYPE_INT : node->type;
    AddressParts parts = use_address(emitter, node);
    Register result = define(emitter, ANY_OPERAND);
    Operand address = address_of(emitter, node, parts);
    if (node->operation == IR_LOAD_FIELD && !(node->flags & NODE_PEEKS) && snapshot_is_used() &&
        field_is_referent(node->field))
        keep_in_snapshot(emitter, address);
    note_possible_fault(emitter);
    if (result >= XMM0)
        asm_vex(assembler, opcodes[type], result, NO_REGISTER, address);
    else
        asm_instruction(assembler, opcodes[type], result, address);
}

static void mark_card(Emitter *emitter, const Node *node, AddressParts parts, Operand address)
{
    Assembler *assembler = &emitter->assembler;
    if (node->operation == IR_STORE_FIELD) {
        if (emitter->marked_object == node->inputs[0])
            return;
        emitter->marked_object = node->inputs[0];
        asm_instruction(assembler, X86_LOAD, SCRATCH, direct(parts.base));
        asm_shift(assembler, SHIFT_SHR, 0, SCRATCH, CARD_SHIFT - 3);
    } else {
        asm_instruction(assembler, X86_LEA | WIDE, SCRATCH, address);
        asm_alu(assembler, ALU_SUB, WIDE, SCRATCH, direct(HEAP));
        asm_shift(assembler, SHIFT_SHR, WIDE, SCRATCH, CARD_SHIFT);
    }
    asm_instruction(assembler, X86_STORE_BYTE_IMMEDIATE, 0, indexed(HEAP, SCRATCH, 0, cards_from_heap));
    asm_immediate(assembler, CARD_DIRTY, 1);
}

static void emit_store(Emitter *emitter, const Node *node)
{
    static const unsigned from_register[] = {X86_STORE_BYTE, X86_STORE | PREFIX_66, X86_STORE, X86_STORE | WIDE};
    /* A 16-bit immediate would stall the decoder of some processors, so shorts go through a register. */
    static const unsigned from_immediate[] = {X86_STORE_BYTE_IMMEDIATE, 0, X86_STORE_IMMEDIATE,
                                              X86_STORE_IMMEDIATE | WIDE};
    Assembler *assembler = &emitter->assembler;
    Node *value = node->inputs[node->input_count - 1];
    unsigned shift = type_size_shift(node->type);
    AddressParts parts = use_address(emitter, node);
    Register source = is_immediate(value) && from_immediate[shift] ? NO_REGISTER : use_register(emitter, value);
    Operand address = address_of(emitter, node, parts);
    if (node->type == TYPE_REFERENCE && node->inputs[0] != emitter->new_object)
        keep_in_snapshot(emitter, address);
    note_possible_fault(emitter);
    if (source == NO_REGISTER) {
        asm_instruction(assembler, from_immediate[shift], 0, address);
        asm_immediate(assembler, value->value, shift ? 4 : 1);
    } else if (source >= XMM0) {
        asm_vex(assembler, VEX_STORE | (node->type == TYPE_FLOAT ? PREFIX_F3 : PREFIX_F2), source, NO_REGISTER,
                address);
    } else {
        asm_instruction(assembler, from_register[shift], source, address);
    }
    if (node->type == TYPE_REFERENCE && source != NO_REGISTER)
        mark_card(emitter, node, parts, address);
}

void emit_access(Emitter *emitter, Node *node)
{
    (node->kind == KIND_VOID ? emit_store : emit_load)(emitter, node);
}

void emit_atomic(Emitter *emitter, Node *node)
{
    Assembler *assembler = &emitter->assembler;
    if (node->operation == IR_FENCE) {
        /* Any atomic instruction waits for earlier stores, and is quicker than MFENCE. Nothing lives at this place. */
        if (node->value) {
            asm_plain(assembler, X86_LOCK, NO_REGISTER);
            asm_alu_immediate(assembler, ALU_ADD, 0, based(RSP, -(int64_t)sizeof(uint64_t)), 0);
        }
        return;
    }
    unsigned width = width_of(node->kind);
    AddressParts parts = use_address(emitter, node);
    Register value = use_register(emitter, node->inputs[2]);
    Register first = node->operation == IR_COMPARE_EXCHANGE ? use_register(emitter, node->inputs[3]) : value;
    Operand place = based(take_temporary(emitter, GENERAL_REGISTERS), 0);
    Register result = define(emitter, ANY_OPERAND & ~REGISTER_BIT(place.base));
    asm_instruction(assembler, X86_LEA | WIDE, place.base, raw_address(assembler, node, parts));
    if (node->type == TYPE_REFERENCE)
        keep_in_snapshot(emitter, place);
    asm_move(assembler, direct(SCRATCH), direct(first));
    asm_plain(assembler, X86_LOCK, NO_REGISTER);
    if (node->operation == IR_COMPARE_EXCHANGE)
        asm_instruction(assembler, X86_CMPXCHG | width, value, place);
    else
        asm_instruction(assembler, (node->operation == IR_EXCHANGE ? X86_XCHG : X86_XADD) | width, SCRATCH, place);
    asm_instruction(assembler, X86_LOAD | width, result, direct(SCRATCH));
    if (node->type == TYPE_REFERENCE)
        mark_card(emitter, node, parts, place);
}

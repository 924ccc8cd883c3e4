#include "worker/classfile/opcodes.h"

#include "worker/classfile/classfile.h"
#include "worker/classfile/descriptor.h"

#include <string.h>

#define OPCODE_AS_INFO(name, code, ...) [code] = {#name, __VA_ARGS__},
const OpcodeInfo opcode_info[256] = {OPCODES(OPCODE_AS_INFO)};

SwitchTable bytecode_switch(const uint8_t *code, uint32_t bci)
{
    const uint8_t *operands = code + align_up(bci + 1, 4);
    SwitchTable table = {
        .bci = bci,
        .default_target = bci + (uint32_t)bytes_s4(operands),
        .is_table = code[bci] == OP_TABLESWITCH,
    };
    if (table.is_table) {
        table.low = bytes_s4(operands + 4);
        table.count = (uint32_t)bytes_s4(operands + 8) - (uint32_t)table.low + 1;
        table.cases = operands + 12;
    } else {
        table.count = (uint32_t)bytes_s4(operands + 4);
        table.cases = operands + 8;
    }
    return table;
}

int32_t switch_key(const SwitchTable *table, uint32_t index)
{
    return table->is_table ? (int32_t)((uint32_t)table->low + index) : bytes_s4(table->cases + (size_t)index * 8);
}

uint32_t switch_target(const SwitchTable *table, uint32_t index)
{
    size_t offset = table->is_table ? (size_t)index * 4 : (size_t)index * 8 + 4;
    return table->bci + (uint32_t)bytes_s4(table->cases + offset);
}

uint32_t bytecode_length(const uint8_t *code, uint32_t bci)
{
    uint32_t length = opcode_info[code[bci]].length;
    if (LIKELY(length))
        return length;
    if (code[bci] == OP_WIDE)
        return code[bci + 1] == OP_IINC ? 6 : 4;
    SwitchTable table = bytecode_switch(code, bci);
    return (uint32_t)(table.cases - (code + bci)) + table.count * (table.is_table ? 4 : 8);
}

uint32_t bytecode_branch_target(const uint8_t *code, uint32_t bci)
{
    bool wide = code[bci] == OP_GOTO_W || code[bci] == OP_JSR_W;
    return bci + (uint32_t)(wide ? bytes_s4(code + bci + 1) : (int16_t)bytes_u2(code + bci + 1));
}

Opcode bytecode_local_access(const uint8_t *code, uint32_t bci, uint32_t *local)
{
    unsigned opcode = code[bci];
    switch (opcode) {
    case OP_WIDE: *local = bytes_u2(code + bci + 2); return code[bci + 1];
    case OP_ILOAD ... OP_ALOAD:
    case OP_ISTORE ... OP_ASTORE:
    case OP_IINC:
    case OP_RET: *local = code[bci + 1]; return opcode;
    case OP_ILOAD_0 ... OP_ALOAD_3: *local = (opcode - OP_ILOAD_0) % 4; return OP_ILOAD + (opcode - OP_ILOAD_0) / 4;
    case OP_ISTORE_0 ... OP_ASTORE_3:
        *local = (opcode - OP_ISTORE_0) % 4;
        return OP_ISTORE + (opcode - OP_ISTORE_0) / 4;
    default: return OP_NOP;
    }
}

Shuffle opcode_shuffle(Opcode opcode)
{
    static const Shuffle shuffles[] = {
        {1, ""}, {2, ""}, {1, "00"}, {2, "101"}, {3, "2012"}, {2, "0101"}, {3, "12012"}, {4, "230123"}, {2, "10"},
    };
    return opcode >= OP_POP && opcode <= OP_SWAP ? shuffles[opcode - OP_POP] : (Shuffle){0};
}

static uint32_t operand_slots(const char *letters)
{
    uint32_t slots = 0;
    for (; *letters; letters++)
        slots += *letters == 'J' || *letters == 'D' ? 2 : 1;
    return slots;
}

static StackEffect member_effect(Opcode opcode, const char *descriptor)
{
    if (opcode >= OP_INVOKEVIRTUAL) {
        bool has_receiver = opcode != OP_INVOKESTATIC && opcode != OP_INVOKEDYNAMIC;
        return (StackEffect){descriptor_argument_slots(descriptor) + has_receiver,
                             type_slots(descriptor_type(*descriptor_result(descriptor)))};
    }
    uint32_t slots = type_slots(descriptor_type(*descriptor));
    uint32_t receiver = opcode >= OP_GETFIELD;
    bool reads = opcode == OP_GETSTATIC || opcode == OP_GETFIELD;
    return reads ? (StackEffect){receiver, slots} : (StackEffect){receiver + slots, 0};
}

StackEffect bytecode_stack_effect(const ClassFile *file, const uint8_t *code, uint32_t bci)
{
    Opcode opcode = code[bci + (code[bci] == OP_WIDE)];
    Shuffle shuffle = opcode_shuffle(opcode);
    if (shuffle.result)
        return (StackEffect){shuffle.pops, (uint32_t)strlen(shuffle.result)};
    if (opcode >= OP_GETSTATIC && opcode <= OP_INVOKEDYNAMIC)
        return member_effect(opcode, classfile_member(file, bytes_u2(code + bci + 1)).descriptor->text);
    if (opcode == OP_LDC2_W)
        return (StackEffect){0, 2};
    if (opcode == OP_MULTIANEWARRAY)
        return (StackEffect){code[bci + 3], 1};
    return (StackEffect){operand_slots(opcode_info[opcode].pops), operand_slots(opcode_info[opcode].pushes)};
}

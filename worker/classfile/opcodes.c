#include "worker/classfile/opcodes.h"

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

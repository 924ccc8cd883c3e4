/* worker/jit/x86_64/assembler.h: encoding x86-64 instructions, and laying them out.
 *
 * Code is written in fragments, each a run of straight-line instructions with up to two ways on. A fragment is also
 * the label of its start. Fragments join chains as they are written, and only assembler_link, given the chains in
 * their final order, chooses the jumps between them: short, long, inverted or none. */
#ifndef CORDON_WORKER_JIT_X86_64_ASSEMBLER_H
#define CORDON_WORKER_JIT_X86_64_ASSEMBLER_H

#include "worker/memory/memory.h"

typedef enum __attribute__((packed)) {
    NO_REGISTER = -1,
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    XMM0,
    XMM15 = XMM0 + 15,
    REGISTER_COUNT,
} Register;

/* The condition codes, by their encodings. Each even one is the opposite of the next. */
typedef enum __attribute__((packed)) {
    CC_OVERFLOW,
    CC_NO_OVERFLOW,
    CC_BELOW,
    CC_NOT_BELOW,
    CC_EQUAL,
    CC_NOT_EQUAL,
    CC_NOT_ABOVE,
    CC_ABOVE,
    CC_SIGN,
    CC_NO_SIGN,
    CC_PARITY,
    CC_NO_PARITY,
    CC_LESS,
    CC_NOT_LESS,
    CC_NOT_GREATER,
    CC_GREATER,
} ConditionCode;

typedef struct Fragment {
    struct Fragment *following; /* In its chain. */
    struct Fragment *taken;     /* Where it goes if `code` holds; NULL without a branch. */
    struct Fragment *next;      /* Where it goes otherwise; NULL if control does not pass its end. */
    uint32_t start;             /* In the assembler's buffer. */
    uint32_t size;
    uint32_t offset; /* In the finished code. */
    ConditionCode code;
    uint8_t branch_size;
    uint8_t jump_size;
    bool aligned;
} Fragment;

typedef struct {
    Fragment *first;
    Fragment *last;
} Chain;

typedef enum __attribute__((packed)) { OPERAND_REGISTER, OPERAND_MEMORY, OPERAND_FRAGMENT } OperandKind;

typedef struct {
    OperandKind kind;
    Register base;
    Register index;
    uint8_t shift;
    int32_t displacement;
    Fragment *fragment; /* Data, addressed from the instruction pointer. No immediate may follow. */
} Operand;

typedef struct {
    Pool *pool;
    uint8_t *bytes;
    uint32_t size;
    uint32_t capacity;
    Fragment *open;
    Chain *chain;
    Chain data;
    struct Relocation *relocations;
    uint32_t relocation_count;
} Assembler;

static inline Operand direct(Register base)
{
    return (Operand){.kind = OPERAND_REGISTER, .base = base, .index = NO_REGISTER};
}

static inline Operand indexed(Register base, Register index, unsigned shift, int64_t displacement)
{
    return (Operand){.kind = OPERAND_MEMORY,
                     .base = base,
                     .index = index,
                     .shift = (uint8_t)shift,
                     .displacement = (int32_t)displacement};
}

static inline Operand based(Register base, int64_t displacement)
{
    return indexed(base, NO_REGISTER, 0, displacement);
}

/* An opcode with its prefix and escape. VEX forms hold the same in `pp` and `mmmmm`. */
enum {
    ESCAPE_0F = 1 << 8,
    ESCAPE_0F38 = 2 << 8,
    ESCAPE_0F3A = 3 << 8,
    PREFIX_66 = 1 << 10,
    PREFIX_F3 = 2 << 10,
    PREFIX_F2 = 3 << 10,
    WIDE = 1 << 12, /* REX.W or VEX.W */
    BYTE_REGISTERS = 1 << 13,
    VECTOR_256 = 1 << 14,
};

/* The operations that share the encodings of ADD, and those that share SHL's. */
typedef enum { ALU_ADD, ALU_OR, ALU_AND = 4, ALU_SUB, ALU_XOR, ALU_CMP } Alu;
typedef enum { SHIFT_SHL = 4, SHIFT_SHR, SHIFT_SAR = 7 } Shift;

/* Unless named otherwise, the register is the destination. */
enum {
    X86_MOVSXD = 0x63 | WIDE,
    X86_IMUL_IMMEDIATE = 0x69,
    X86_TEST = 0x85,
    X86_XCHG = 0x87,
    X86_STORE_BYTE = 0x88 | BYTE_REGISTERS,
    X86_STORE = 0x89,
    X86_LOAD = 0x8b,
    X86_LEA = 0x8d,
    X86_STORE_BYTE_IMMEDIATE = 0xc6,
    X86_STORE_IMMEDIATE = 0xc7,
    X86_TEST_BYTE_IMMEDIATE = 0xf6 | BYTE_REGISTERS,
    X86_UNARY = 0xf7,    /* With a Unary in the register's place. */
    X86_INDIRECT = 0xff, /* With an Indirect in the register's place. */
    X86_CMOV = ESCAPE_0F | 0x40,
    X86_SET = ESCAPE_0F | 0x90 | BYTE_REGISTERS,
    X86_BT = ESCAPE_0F | 0xa3, /* The register is the bit's number, here and in the next. */
    X86_BTS = ESCAPE_0F | 0xab,
    X86_IMUL = ESCAPE_0F | 0xaf,
    X86_CMPXCHG = ESCAPE_0F | 0xb1,
    X86_MOVZX_BYTE = ESCAPE_0F | 0xb6 | BYTE_REGISTERS,
    X86_MOVZX_SHORT = ESCAPE_0F | 0xb7,
    X86_MOVSX_BYTE = ESCAPE_0F | 0xbe | BYTE_REGISTERS,
    X86_MOVSX_SHORT = ESCAPE_0F | 0xbf,
    X86_XADD = ESCAPE_0F | 0xc1,
    X86_POPCNT = PREFIX_F3 | ESCAPE_0F | 0xb8,
    X86_TZCNT = PREFIX_F3 | ESCAPE_0F | 0xbc,
    X86_LZCNT = PREFIX_F3 | ESCAPE_0F | 0xbd,
    /* With the register in the opcode. */
    X86_PUSH = 0x50,
    X86_POP = 0x58,
    X86_BSWAP = ESCAPE_0F | 0xc8,
    /* Without operands. */
    X86_SIGN_EXTEND_RAX = 0x99,
    X86_RETURN = 0xc3,
    X86_LOCK = 0xf0, /* Makes the next instruction atomic. */
    /* VEX. Those without a prefix take PREFIX_F3 or PREFIX_F2 for scalars, PREFIX_66 for packed doubles. */
    VEX_LOAD = ESCAPE_0F | 0x10,
    VEX_STORE = ESCAPE_0F | 0x11,
    VEX_MOVAPS = ESCAPE_0F | 0x28,
    VEX_FROM_INTEGER = ESCAPE_0F | 0x2a,
    VEX_TRUNCATE = ESCAPE_0F | 0x2c,
    VEX_UCOMI = ESCAPE_0F | 0x2e,
    VEX_SQRT = ESCAPE_0F | 0x51,
    VEX_AND = ESCAPE_0F | 0x54,
    VEX_OR = ESCAPE_0F | 0x56,
    VEX_XOR = ESCAPE_0F | 0x57,
    VEX_ADD = ESCAPE_0F | 0x58,
    VEX_MUL = ESCAPE_0F | 0x59,
    VEX_CHANGE_PRECISION = ESCAPE_0F | 0x5a,
    VEX_SUB = ESCAPE_0F | 0x5c,
    VEX_MIN = ESCAPE_0F | 0x5d,
    VEX_DIV = ESCAPE_0F | 0x5e,
    VEX_MAX = ESCAPE_0F | 0x5f,
    VEX_CMP = ESCAPE_0F | 0xc2,
    VEX_MOVD_TO_VECTOR = PREFIX_66 | ESCAPE_0F | 0x6e,
    VEX_MOVD_FROM_VECTOR = PREFIX_66 | ESCAPE_0F | 0x7e,
    VEX_ROUNDSD = PREFIX_66 | ESCAPE_0F3A | 0x0b,
    VEX_FMADD231 = PREFIX_66 | ESCAPE_0F38 | 0xb9,
    VEX_PEXT = PREFIX_F3 | ESCAPE_0F38 | 0xf5,
    VEX_PDEP = PREFIX_F2 | ESCAPE_0F38 | 0xf5,
    VEX_SHLX = PREFIX_66 | ESCAPE_0F38 | 0xf7,
    VEX_SARX = PREFIX_F3 | ESCAPE_0F38 | 0xf7,
    VEX_SHRX = PREFIX_F2 | ESCAPE_0F38 | 0xf7,
    VEX_RORX = PREFIX_F2 | ESCAPE_0F3A | 0xf0,
};

typedef enum { UNARY_NOT = 2, UNARY_NEG, UNARY_MUL, UNARY_IMUL, UNARY_DIV, UNARY_IDIV } Unary;
typedef enum { INDIRECT_CALL = 2, INDIRECT_JUMP = 4 } Indirect;

/* ---- Instructions. `width` is WIDE or zero. ---- */

void asm_instruction(Assembler *assembler, unsigned opcode, int reg, Operand operand);
/* `source` is NO_REGISTER for a form without one. */
void asm_vex(Assembler *assembler, unsigned opcode, Register reg, Register source, Operand operand);
void asm_plain(Assembler *assembler, unsigned opcode, Register in_opcode);
void asm_immediate(Assembler *assembler, int64_t value, unsigned size);

void asm_alu(Assembler *assembler, Alu operation, unsigned width, Register reg, Operand operand);
void asm_alu_immediate(Assembler *assembler, Alu operation, unsigned width, Operand operand, int32_t value);
void asm_shift(Assembler *assembler, Shift operation, unsigned width, Register reg, unsigned distance);
/* Leaves the flags alone. */
void asm_load_immediate(Assembler *assembler, Register reg, uint64_t value);
/* 64 bits between any two registers, or a register and memory. Does nothing if both are one register. */
void asm_move(Assembler *assembler, Operand to, Operand from);
void asm_call_address(Assembler *assembler, uintptr_t address);
void asm_jump_address(Assembler *assembler, uintptr_t address);

/* Constants, kept after the code. A table holds the absolute addresses of fragments. */
Operand asm_literal(Assembler *assembler, const void *bytes, size_t size);
Operand asm_table(Assembler *assembler, Fragment *const *entries, size_t count);

/* ---- Control ---- */

Fragment *asm_label(Assembler *assembler);
/* Opens `label` at the end of `chain`. A fragment that is still open runs on into it. */
void asm_bind_in(Assembler *assembler, Chain *chain, Fragment *label);
/* The same in the chain last written to. */
void asm_bind(Assembler *assembler, Fragment *label);
/* These three close the open fragment. */
void asm_jump(Assembler *assembler, Fragment *target);
void asm_fork(Assembler *assembler, ConditionCode code, Fragment *taken, Fragment *next);
void asm_stop(Assembler *assembler);
/* Goes on in a new fragment. */
void asm_branch(Assembler *assembler, ConditionCode code, Fragment *taken);

void chain_append(Chain *chain, const Chain *other);

/* Gives each fragment its offset, and returns the size of the code. */
size_t assembler_link(Assembler *assembler, Chain *code);
/* After assembler_link. */
uint32_t fragment_offset(Fragment *fragment);
/* Writes the linked code, which will run at `address`, to `output`. */
void assembler_write(const Assembler *assembler, const Chain *code, uint8_t *output, uintptr_t address);

#endif

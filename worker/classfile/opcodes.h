/* worker/classfile/opcodes.h: the JVM's instructions (JVMS 6.5), listed once for the verifier, interpreter and
 * compiler. */
#ifndef CORDON_WORKER_CLASSFILE_OPCODES_H
#define CORDON_WORKER_CLASSFILE_OPCODES_H

#include "worker/types.h"

enum {
    OPCODE_BRANCH = 1 << 0, /* Has one relative target. */
    OPCODE_STOPS = 1 << 1,  /* Control does not reach the next instruction. */
};

/* A length of zero is variable. Operands are I, J, F, D, A (reference) or * (depends on the instruction or stack). */
/* clang-format off */
#define OPCODES(X) \
    X(NOP,             0x00, 1, "",    "",  0) \
    X(ACONST_NULL,     0x01, 1, "",    "A", 0) \
    X(ICONST_M1,       0x02, 1, "",    "I", 0) \
    X(ICONST_0,        0x03, 1, "",    "I", 0) \
    X(ICONST_1,        0x04, 1, "",    "I", 0) \
    X(ICONST_2,        0x05, 1, "",    "I", 0) \
    X(ICONST_3,        0x06, 1, "",    "I", 0) \
    X(ICONST_4,        0x07, 1, "",    "I", 0) \
    X(ICONST_5,        0x08, 1, "",    "I", 0) \
    X(LCONST_0,        0x09, 1, "",    "J", 0) \
    X(LCONST_1,        0x0a, 1, "",    "J", 0) \
    X(FCONST_0,        0x0b, 1, "",    "F", 0) \
    X(FCONST_1,        0x0c, 1, "",    "F", 0) \
    X(FCONST_2,        0x0d, 1, "",    "F", 0) \
    X(DCONST_0,        0x0e, 1, "",    "D", 0) \
    X(DCONST_1,        0x0f, 1, "",    "D", 0) \
    X(BIPUSH,          0x10, 2, "",    "I", 0) \
    X(SIPUSH,          0x11, 3, "",    "I", 0) \
    X(LDC,             0x12, 2, "",    "*", 0) \
    X(LDC_W,           0x13, 3, "",    "*", 0) \
    X(LDC2_W,          0x14, 3, "",    "*", 0) \
    X(ILOAD,           0x15, 2, "",    "I", 0) \
    X(LLOAD,           0x16, 2, "",    "J", 0) \
    X(FLOAD,           0x17, 2, "",    "F", 0) \
    X(DLOAD,           0x18, 2, "",    "D", 0) \
    X(ALOAD,           0x19, 2, "",    "A", 0) \
    X(ILOAD_0,         0x1a, 1, "",    "I", 0) \
    X(ILOAD_1,         0x1b, 1, "",    "I", 0) \
    X(ILOAD_2,         0x1c, 1, "",    "I", 0) \
    X(ILOAD_3,         0x1d, 1, "",    "I", 0) \
    X(LLOAD_0,         0x1e, 1, "",    "J", 0) \
    X(LLOAD_1,         0x1f, 1, "",    "J", 0) \
    X(LLOAD_2,         0x20, 1, "",    "J", 0) \
    X(LLOAD_3,         0x21, 1, "",    "J", 0) \
    X(FLOAD_0,         0x22, 1, "",    "F", 0) \
    X(FLOAD_1,         0x23, 1, "",    "F", 0) \
    X(FLOAD_2,         0x24, 1, "",    "F", 0) \
    X(FLOAD_3,         0x25, 1, "",    "F", 0) \
    X(DLOAD_0,         0x26, 1, "",    "D", 0) \
    X(DLOAD_1,         0x27, 1, "",    "D", 0) \
    X(DLOAD_2,         0x28, 1, "",    "D", 0) \
    X(DLOAD_3,         0x29, 1, "",    "D", 0) \
    X(ALOAD_0,         0x2a, 1, "",    "A", 0) \
    X(ALOAD_1,         0x2b, 1, "",    "A", 0) \
    X(ALOAD_2,         0x2c, 1, "",    "A", 0) \
    X(ALOAD_3,         0x2d, 1, "",    "A", 0) \
    X(IALOAD,          0x2e, 1, "AI",  "I", 0) \
    X(LALOAD,          0x2f, 1, "AI",  "J", 0) \
    X(FALOAD,          0x30, 1, "AI",  "F", 0) \
    X(DALOAD,          0x31, 1, "AI",  "D", 0) \
    X(AALOAD,          0x32, 1, "AI",  "A", 0) \
    X(BALOAD,          0x33, 1, "AI",  "I", 0) \
    X(CALOAD,          0x34, 1, "AI",  "I", 0) \
    X(SALOAD,          0x35, 1, "AI",  "I", 0) \
    X(ISTORE,          0x36, 2, "I",   "",  0) \
    X(LSTORE,          0x37, 2, "J",   "",  0) \
    X(FSTORE,          0x38, 2, "F",   "",  0) \
    X(DSTORE,          0x39, 2, "D",   "",  0) \
    X(ASTORE,          0x3a, 2, "A",   "",  0) \
    X(ISTORE_0,        0x3b, 1, "I",   "",  0) \
    X(ISTORE_1,        0x3c, 1, "I",   "",  0) \
    X(ISTORE_2,        0x3d, 1, "I",   "",  0) \
    X(ISTORE_3,        0x3e, 1, "I",   "",  0) \
    X(LSTORE_0,        0x3f, 1, "J",   "",  0) \
    X(LSTORE_1,        0x40, 1, "J",   "",  0) \
    X(LSTORE_2,        0x41, 1, "J",   "",  0) \
    X(LSTORE_3,        0x42, 1, "J",   "",  0) \
    X(FSTORE_0,        0x43, 1, "F",   "",  0) \
    X(FSTORE_1,        0x44, 1, "F",   "",  0) \
    X(FSTORE_2,        0x45, 1, "F",   "",  0) \
    X(FSTORE_3,        0x46, 1, "F",   "",  0) \
    X(DSTORE_0,        0x47, 1, "D",   "",  0) \
    X(DSTORE_1,        0x48, 1, "D",   "",  0) \
    X(DSTORE_2,        0x49, 1, "D",   "",  0) \
    X(DSTORE_3,        0x4a, 1, "D",   "",  0) \
    X(ASTORE_0,        0x4b, 1, "A",   "",  0) \
    X(ASTORE_1,        0x4c, 1, "A",   "",  0) \
    X(ASTORE_2,        0x4d, 1, "A",   "",  0) \
    X(ASTORE_3,        0x4e, 1, "A",   "",  0) \
    X(IASTORE,         0x4f, 1, "AII", "",  0) \
    X(LASTORE,         0x50, 1, "AIJ", "",  0) \
    X(FASTORE,         0x51, 1, "AIF", "",  0) \
    X(DASTORE,         0x52, 1, "AID", "",  0) \
    X(AASTORE,         0x53, 1, "AIA", "",  0) \
    X(BASTORE,         0x54, 1, "AII", "",  0) \
    X(CASTORE,         0x55, 1, "AII", "",  0) \
    X(SASTORE,         0x56, 1, "AII", "",  0) \
    X(POP,             0x57, 1, "*",   "*", 0) \
    X(POP2,            0x58, 1, "*",   "*", 0) \
    X(DUP,             0x59, 1, "*",   "*", 0) \
    X(DUP_X1,          0x5a, 1, "*",   "*", 0) \
    X(DUP_X2,          0x5b, 1, "*",   "*", 0) \
    X(DUP2,            0x5c, 1, "*",   "*", 0) \
    X(DUP2_X1,         0x5d, 1, "*",   "*", 0) \
    X(DUP2_X2,         0x5e, 1, "*",   "*", 0) \
    X(SWAP,            0x5f, 1, "*",   "*", 0) \
    X(IADD,            0x60, 1, "II",  "I", 0) \
    X(LADD,            0x61, 1, "JJ",  "J", 0) \
    X(FADD,            0x62, 1, "FF",  "F", 0) \
    X(DADD,            0x63, 1, "DD",  "D", 0) \
    X(ISUB,            0x64, 1, "II",  "I", 0) \
    X(LSUB,            0x65, 1, "JJ",  "J", 0) \
    X(FSUB,            0x66, 1, "FF",  "F", 0) \
    X(DSUB,            0x67, 1, "DD",  "D", 0) \
    X(IMUL,            0x68, 1, "II",  "I", 0) \
    X(LMUL,            0x69, 1, "JJ",  "J", 0) \
    X(FMUL,            0x6a, 1, "FF",  "F", 0) \
    X(DMUL,            0x6b, 1, "DD",  "D", 0) \
    X(IDIV,            0x6c, 1, "II",  "I", 0) \
    X(LDIV,            0x6d, 1, "JJ",  "J", 0) \
    X(FDIV,            0x6e, 1, "FF",  "F", 0) \
    X(DDIV,            0x6f, 1, "DD",  "D", 0) \
    X(IREM,            0x70, 1, "II",  "I", 0) \
    X(LREM,            0x71, 1, "JJ",  "J", 0) \
    X(FREM,            0x72, 1, "FF",  "F", 0) \
    X(DREM,            0x73, 1, "DD",  "D", 0) \
    X(INEG,            0x74, 1, "I",   "I", 0) \
    X(LNEG,            0x75, 1, "J",   "J", 0) \
    X(FNEG,            0x76, 1, "F",   "F", 0) \
    X(DNEG,            0x77, 1, "D",   "D", 0) \
    X(ISHL,            0x78, 1, "II",  "I", 0) \
    X(LSHL,            0x79, 1, "JI",  "J", 0) \
    X(ISHR,            0x7a, 1, "II",  "I", 0) \
    X(LSHR,            0x7b, 1, "JI",  "J", 0) \
    X(IUSHR,           0x7c, 1, "II",  "I", 0) \
    X(LUSHR,           0x7d, 1, "JI",  "J", 0) \
    X(IAND,            0x7e, 1, "II",  "I", 0) \
    X(LAND,            0x7f, 1, "JJ",  "J", 0) \
    X(IOR,             0x80, 1, "II",  "I", 0) \
    X(LOR,             0x81, 1, "JJ",  "J", 0) \
    X(IXOR,            0x82, 1, "II",  "I", 0) \
    X(LXOR,            0x83, 1, "JJ",  "J", 0) \
    X(IINC,            0x84, 3, "",    "",  0) \
    X(I2L,             0x85, 1, "I",   "J", 0) \
    X(I2F,             0x86, 1, "I",   "F", 0) \
    X(I2D,             0x87, 1, "I",   "D", 0) \
    X(L2I,             0x88, 1, "J",   "I", 0) \
    X(L2F,             0x89, 1, "J",   "F", 0) \
    X(L2D,             0x8a, 1, "J",   "D", 0) \
    X(F2I,             0x8b, 1, "F",   "I", 0) \
    X(F2L,             0x8c, 1, "F",   "J", 0) \
    X(F2D,             0x8d, 1, "F",   "D", 0) \
    X(D2I,             0x8e, 1, "D",   "I", 0) \
    X(D2L,             0x8f, 1, "D",   "J", 0) \
    X(D2F,             0x90, 1, "D",   "F", 0) \
    X(I2B,             0x91, 1, "I",   "I", 0) \
    X(I2C,             0x92, 1, "I",   "I", 0) \
    X(I2S,             0x93, 1, "I",   "I", 0) \
    X(LCMP,            0x94, 1, "JJ",  "I", 0) \
    X(FCMPL,           0x95, 1, "FF",  "I", 0) \
    X(FCMPG,           0x96, 1, "FF",  "I", 0) \
    X(DCMPL,           0x97, 1, "DD",  "I", 0) \
    X(DCMPG,           0x98, 1, "DD",  "I", 0) \
    X(IFEQ,            0x99, 3, "I",   "",  OPCODE_BRANCH) \
    X(IFNE,            0x9a, 3, "I",   "",  OPCODE_BRANCH) \
    X(IFLT,            0x9b, 3, "I",   "",  OPCODE_BRANCH) \
    X(IFGE,            0x9c, 3, "I",   "",  OPCODE_BRANCH) \
    X(IFGT,            0x9d, 3, "I",   "",  OPCODE_BRANCH) \
    X(IFLE,            0x9e, 3, "I",   "",  OPCODE_BRANCH) \
    X(IF_ICMPEQ,       0x9f, 3, "II",  "",  OPCODE_BRANCH) \
    X(IF_ICMPNE,       0xa0, 3, "II",  "",  OPCODE_BRANCH) \
    X(IF_ICMPLT,       0xa1, 3, "II",  "",  OPCODE_BRANCH) \
    X(IF_ICMPGE,       0xa2, 3, "II",  "",  OPCODE_BRANCH) \
    X(IF_ICMPGT,       0xa3, 3, "II",  "",  OPCODE_BRANCH) \
    X(IF_ICMPLE,       0xa4, 3, "II",  "",  OPCODE_BRANCH) \
    X(IF_ACMPEQ,       0xa5, 3, "AA",  "",  OPCODE_BRANCH) \
    X(IF_ACMPNE,       0xa6, 3, "AA",  "",  OPCODE_BRANCH) \
    X(GOTO,            0xa7, 3, "",    "",  OPCODE_BRANCH | OPCODE_STOPS) \
    X(JSR,             0xa8, 3, "",    "*", OPCODE_BRANCH) \
    X(RET,             0xa9, 2, "",    "",  OPCODE_STOPS) \
    X(TABLESWITCH,     0xaa, 0, "I",   "",  OPCODE_STOPS) \
    X(LOOKUPSWITCH,    0xab, 0, "I",   "",  OPCODE_STOPS) \
    X(IRETURN,         0xac, 1, "I",   "",  OPCODE_STOPS) \
    X(LRETURN,         0xad, 1, "J",   "",  OPCODE_STOPS) \
    X(FRETURN,         0xae, 1, "F",   "",  OPCODE_STOPS) \
    X(DRETURN,         0xaf, 1, "D",   "",  OPCODE_STOPS) \
    X(ARETURN,         0xb0, 1, "A",   "",  OPCODE_STOPS) \
    X(RETURN,          0xb1, 1, "",    "",  OPCODE_STOPS) \
    X(GETSTATIC,       0xb2, 3, "*",   "*", 0) \
    X(PUTSTATIC,       0xb3, 3, "*",   "*", 0) \
    X(GETFIELD,        0xb4, 3, "*",   "*", 0) \
    X(PUTFIELD,        0xb5, 3, "*",   "*", 0) \
    X(INVOKEVIRTUAL,   0xb6, 3, "*",   "*", 0) \
    X(INVOKESPECIAL,   0xb7, 3, "*",   "*", 0) \
    X(INVOKESTATIC,    0xb8, 3, "*",   "*", 0) \
    X(INVOKEINTERFACE, 0xb9, 5, "*",   "*", 0) \
    X(INVOKEDYNAMIC,   0xba, 5, "*",   "*", 0) \
    X(NEW,             0xbb, 3, "",    "A", 0) \
    X(NEWARRAY,        0xbc, 2, "I",   "A", 0) \
    X(ANEWARRAY,       0xbd, 3, "I",   "A", 0) \
    X(ARRAYLENGTH,     0xbe, 1, "A",   "I", 0) \
    X(ATHROW,          0xbf, 1, "A",   "",  OPCODE_STOPS) \
    X(CHECKCAST,       0xc0, 3, "A",   "A", 0) \
    X(INSTANCEOF,      0xc1, 3, "A",   "I", 0) \
    X(MONITORENTER,    0xc2, 1, "A",   "",  0) \
    X(MONITOREXIT,     0xc3, 1, "A",   "",  0) \
    X(WIDE,            0xc4, 0, "*",   "*", 0) \
    X(MULTIANEWARRAY,  0xc5, 4, "*",   "A", 0) \
    X(IFNULL,          0xc6, 3, "A",   "",  OPCODE_BRANCH) \
    X(IFNONNULL,       0xc7, 3, "A",   "",  OPCODE_BRANCH) \
    X(GOTO_W,          0xc8, 5, "",    "",  OPCODE_BRANCH | OPCODE_STOPS) \
    X(JSR_W,           0xc9, 5, "",    "*", OPCODE_BRANCH)
/* clang-format on */

#define OPCODE_AS_ENUM(name, code, ...) OP_##name = (code),
typedef enum { OPCODES(OPCODE_AS_ENUM) OPCODE_COUNT } Opcode;
#undef OPCODE_AS_ENUM

typedef struct {
    const char *name; /* NULL for a byte that is no instruction. */
    uint8_t length;
    char pops[4];
    char pushes[2];
    uint8_t flags;
} OpcodeInfo;

extern const OpcodeInfo opcode_info[256];

static inline uint16_t bytes_u2(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline int32_t bytes_s4(const uint8_t *at)
{
    return (int32_t)((uint32_t)bytes_u2(at) << 16 | bytes_u2(at + 2));
}

/* What an instruction from pop to swap does: it takes `pops` slots, numbered from the lowest, and pushes those that the
 * digits of `result` name. For any other instruction `result` is NULL. */
typedef struct {
    uint32_t pops;
    const char *result;
} Shuffle;

Shuffle opcode_shuffle(Opcode opcode);

/* The rest is for verified code only. */

/* A tableswitch or lookupswitch, whose cases are in rising order of key. */
typedef struct {
    const uint8_t *cases;
    uint32_t bci;
    uint32_t default_target;
    uint32_t count;
    int32_t low;
    bool is_table;
} SwitchTable;

SwitchTable bytecode_switch(const uint8_t *code, uint32_t bci);
int32_t switch_key(const SwitchTable *table, uint32_t index);
uint32_t switch_target(const SwitchTable *table, uint32_t index);

uint32_t bytecode_length(const uint8_t *code, uint32_t bci);
/* The target of an instruction with OPCODE_BRANCH. */
uint32_t bytecode_branch_target(const uint8_t *code, uint32_t bci);

/* If the instruction loads, stores or increments a local or is ret, sets `*local` and returns its plain form (OP_ILOAD
 * for iload_1 and for wide iload). Otherwise returns OP_NOP. */
Opcode bytecode_local_access(const uint8_t *code, uint32_t bci, uint32_t *local);

/* In operand-stack slots. */
typedef struct {
    uint32_t pops;
    uint32_t pushes;
} StackEffect;

StackEffect bytecode_stack_effect(const ClassFile *file, const uint8_t *code, uint32_t bci);

#endif

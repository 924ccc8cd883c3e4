/* worker/jit/x86_64/stubs.c: the machine code of the stubs. See machine_run for the C side. */
#include "worker/jit/code.h"
#include "worker/jit/x86_64/convention.h"

/* No call carries anything in it. */
#define TRANSFER RBX
#define TRANSFER_FIELD(field) based(TRANSFER, offsetof(Transfer, field))

static void load_transfer(Assembler *assembler)
{
    asm_move(assembler, direct(TRANSFER), THREAD_FIELD(transfer));
}

static void move_arguments(Assembler *assembler, bool to_registers)
{
    for (uint32_t place = 0; place < INTEGER_ARGUMENT_REGISTERS + FLOAT_ARGUMENT_REGISTERS; place++) {
        Operand reg = direct(argument_register(place));
        Operand word = based(TRANSFER, place * sizeof(uint64_t));
        asm_move(assembler, to_registers ? reg : word, to_registers ? word : reg);
    }
}

/* They lie just under the stack pointer, which nothing else uses: signals have their own stack. */
static void move_saved_registers(Assembler *assembler, bool to_registers)
{
    FOR_EACH_REGISTER(reg, GENERAL_REGISTERS | VECTOR_REGISTERS) {
        Operand word = based(RSP, (int64_t)sizeof(uint64_t) * reg - (int64_t)sizeof(SavedRegisters));
        asm_move(assembler, to_registers ? direct(reg) : word, to_registers ? word : direct(reg));
    }
}

static void leave(Assembler *assembler, Stub stub)
{
    asm_load_immediate(assembler, RAX, stub);
    asm_move(assembler, direct(RDX), direct(RSP));
    asm_move(assembler, direct(RSP), THREAD_FIELD(c_stack));
    asm_instruction(assembler, X86_INDIRECT, INDIRECT_JUMP, based(RSP, 0));
}

/* The call that ends just where STUB_RETURNED starts. */
static const uint8_t call_transfer_register[] = {0xff, 0xd0 | TRANSFER};

static void write_entry(Assembler *assembler, Stub stub)
{
    load_transfer(assembler);
    move_arguments(assembler, true);
    asm_move(assembler, direct(SCRATCH), TRANSFER_FIELD(method));
    asm_move(assembler, direct(TRANSFER), TRANSFER_FIELD(target));
    if (stub == STUB_CALL)
        asm_jump_address(assembler, stub_address(STUB_RETURNED) - sizeof call_transfer_register);
    else
        asm_instruction(assembler, X86_INDIRECT, INDIRECT_JUMP, direct(TRANSFER));
}

/* SCRATCH is the offset of a LeafFunction. The seventh and eighth arguments go on the C stack. */
static void write_leaf_call(Assembler *assembler)
{
    asm_plain(assembler, X86_PUSH, RBX);
    asm_move(assembler, direct(RBX), direct(RSP));
    asm_move(assembler, direct(RSP), THREAD_FIELD(c_stack));
    asm_alu_immediate(assembler, ALU_AND, WIDE, direct(RSP), -16);
    asm_plain(assembler, X86_PUSH, R11);
    asm_plain(assembler, X86_PUSH, R10);
    asm_move(assembler, direct(R11), THREAD_FIELD(transfer));
    asm_move(assembler, direct(R11), based(R11, offsetof(Transfer, leaves)));
    asm_instruction(assembler, X86_INDIRECT, INDIRECT_CALL, indexed(R11, SCRATCH, 0, 0));
    asm_move(assembler, direct(RSP), direct(RBX));
    asm_plain(assembler, X86_POP, RBX);
    asm_plain(assembler, X86_RETURN, NO_REGISTER);
}

/* Copies from `width` to twice as many bytes, as two pieces that may overlap. Both are loaded before either is stored,
 * so source and target may overlap too. */
static void write_copy_of_pieces(Assembler *assembler, unsigned load, unsigned store, int width)
{
    Operand places[] = {based(RDI, 0), indexed(RDI, R8, 0, -width), based(RDX, 0), indexed(RDX, R8, 0, -width)};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (width == sizeof(__int128))
            asm_vex(assembler, i < 2 ? load : store, i % 2 ? XMM0 : VECTOR_SCRATCH, NO_REGISTER, places[i]);
        else
            asm_instruction(assembler, i < 2 ? load : store, i % 2 ? RCX : SCRATCH, places[i]);
    }
    asm_plain(assembler, X86_RETURN, NO_REGISTER);
    asm_stop(assembler);
}

static void write_copy(Assembler *assembler)
{
    static const struct {
        int width;
        unsigned load;
        unsigned store;
    } pieces[] = {{16, VEX_LOAD, VEX_STORE},
                  {8, X86_LOAD | WIDE, X86_STORE | WIDE},
                  {4, X86_LOAD, X86_STORE},
                  {2, X86_MOVZX_SHORT, X86_STORE | PREFIX_66},
                  {1, X86_MOVZX_BYTE, X86_STORE_BYTE}};
    Fragment *too_long = asm_label(assembler);
    asm_alu_immediate(assembler, ALU_CMP, WIDE, direct(R8), 2 * pieces[0].width);
    asm_branch(assembler, CC_ABOVE, too_long);
    asm_alu(assembler, ALU_ADD, WIDE, RSI, direct(HEAP));
    asm_alu(assembler, ALU_ADD, WIDE, RCX, direct(HEAP));
    asm_instruction(assembler, X86_LEA | WIDE, RDI, indexed(RSI, RDI, 3, 0));
    asm_instruction(assembler, X86_LEA | WIDE, RDX, indexed(RCX, RDX, 3, 0));
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        Fragment *shorter = asm_label(assembler);
        asm_alu_immediate(assembler, ALU_CMP, 0, direct(R8), pieces[i].width);
        asm_branch(assembler, CC_BELOW, shorter);
        write_copy_of_pieces(assembler, pieces[i].load, pieces[i].store, pieces[i].width);
        asm_bind(assembler, shorter);
    }
    asm_plain(assembler, X86_RETURN, NO_REGISTER);
    asm_stop(assembler);
    asm_bind(assembler, too_long);
    asm_jump_address(assembler, stub_address(STUB_LEAF));
}

static void write_shade(Assembler *assembler)
{
    Fragment *done = asm_label(assembler);
    asm_plain(assembler, X86_PUSH, RCX);
    asm_instruction(assembler, X86_LEA | WIDE, RCX, based(HEAP, HEAP_NULL_GUARD));
    asm_alu(assembler, ALU_CMP, WIDE, SCRATCH, direct(RCX));
    asm_branch(assembler, CC_BELOW, done);
    asm_instruction(assembler, X86_LOAD, SCRATCH, based(SCRATCH, 0));
    asm_instruction(assembler, X86_TEST, SCRATCH, direct(SCRATCH));
    asm_branch(assembler, CC_EQUAL, done);
    asm_alu(assembler, ALU_CMP, 0, SCRATCH, SNAPSHOT_FIELD(young_start));
    asm_branch(assembler, CC_NOT_BELOW, done);
    asm_instruction(assembler, X86_LOAD, RCX, direct(SCRATCH));
    asm_shift(assembler, SHIFT_SHR, 0, RCX, 6);
    asm_shift(assembler, SHIFT_SHL, 0, RCX, 3);
    asm_alu(assembler, ALU_ADD, WIDE, RCX, SNAPSHOT_FIELD(marks));
    asm_move(assembler, direct(RCX), based(RCX, 0));
    asm_instruction(assembler, X86_BT | WIDE, SCRATCH, direct(RCX));
    asm_branch(assembler, CC_BELOW, done);
    asm_move(assembler, direct(RCX), SNAPSHOT_FIELD(shaded));
    asm_plain(assembler, X86_LOCK, NO_REGISTER);
    asm_instruction(assembler, X86_BTS | WIDE, SCRATCH, based(RCX, 0));
    asm_shift(assembler, SHIFT_SHR, 0, SCRATCH, SNAPSHOT_SUMMARY_SHIFT);
    asm_alu(assembler, ALU_ADD, WIDE, SCRATCH, SNAPSHOT_FIELD(summary));
    asm_instruction(assembler, X86_STORE_BYTE_IMMEDIATE, 0, based(SCRATCH, 0));
    asm_immediate(assembler, CARD_DIRTY, 1);
    asm_bind(assembler, done);
    asm_plain(assembler, X86_POP, RCX);
    asm_plain(assembler, X86_RETURN, NO_REGISTER);
}

static void write_stub(Assembler *assembler, Stub stub)
{
    switch (stub) {
    case STUB_INTERPRETER_ENTRY:
        load_transfer(assembler);
        move_arguments(assembler, false);
        asm_move(assembler, TRANSFER_FIELD(method), direct(SCRATCH));
        leave(assembler, stub);
        break;
    case STUB_REQUEST:
        move_saved_registers(assembler, false);
        leave(assembler, stub);
        break;
    case STUB_RETURNED_INVALID:
    case STUB_RETURNED:
        load_transfer(assembler);
        asm_move(assembler, TRANSFER_FIELD(result), direct(RAX));
        asm_move(assembler, TRANSFER_FIELD(float_result), direct(XMM0));
        leave(assembler, stub);
        break;
    case STUB_CALL:
    case STUB_JUMP: write_entry(assembler, stub); break;
    case STUB_RETURN:
        load_transfer(assembler);
        asm_move(assembler, direct(RAX), TRANSFER_FIELD(result));
        asm_move(assembler, direct(XMM0), direct(RAX));
        asm_plain(assembler, X86_RETURN, NO_REGISTER);
        break;
    case STUB_RESUME:
        move_saved_registers(assembler, true);
        asm_plain(assembler, X86_RETURN, NO_REGISTER);
        break;
    case STUB_LEAF: write_leaf_call(assembler); break;
    case STUB_COPY: write_copy(assembler); break;
    case STUB_SHADE: write_shade(assembler); break;
    case STUB_COUNT: UNREACHABLE();
    }
}

void stubs_generate(void)
{
    Pool pool = {.arena = ARENA_SCRATCH};
    for (Stub stub = 0; stub < STUB_COUNT; stub++) {
        Assembler assembler = {.pool = &pool};
        Chain chain = {0};
        asm_bind_in(&assembler, &chain, asm_label(&assembler));
        write_stub(&assembler, stub);
        CHECK(assembler_link(&assembler, &chain) <= STUB_SIZE - sizeof call_transfer_register);
        assembler_write(&assembler, &chain, code_writable(stub_address(stub)), stub_address(stub));
    }
    __builtin_memcpy(code_writable(stub_address(STUB_RETURNED)) - sizeof call_transfer_register, call_transfer_register,
                     sizeof call_transfer_register);
    pool_release(&pool);
}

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

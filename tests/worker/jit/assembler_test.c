#include "tests/support/unit.h"
#include "worker/jit/x86_64/assembler.h"

#include <string.h>
#include <sys/mman.h>

enum { PROGRAMS = 400, FRAGMENTS = 40, CODE_SIZE = 64 * 1024 };

/* What a fragment does: it mixes its number into RAX several times, and goes forward by a bit of RDI. */
typedef struct {
    Fragment *label;
    unsigned repeats;
    unsigned taken;
    unsigned next;
} Step;

static uint64_t expected_result(const Step *steps, uint64_t bits)
{
    uint64_t result = 0;
    for (unsigned index = 0; index < FRAGMENTS - 1; bits >>= 1) {
        for (unsigned repeat = 0; repeat < steps[index].repeats; repeat++)
            result = result * 5 + index * repeat;
        index = bits & 1 ? steps[index].taken : steps[index].next;
    }
    return result;
}

static void write_step(Assembler *assembler, const Step *steps, unsigned index)
{
    if (index == FRAGMENTS - 1) {
        asm_plain(assembler, X86_RETURN, NO_REGISTER);
        asm_stop(assembler);
        return;
    }
    for (unsigned repeat = 0; repeat < steps[index].repeats; repeat++)
        asm_instruction(assembler, X86_LEA | WIDE, RAX, indexed(RAX, RAX, 2, index * repeat));
    asm_shift(assembler, SHIFT_SHR, WIDE, RDI, 1);
    asm_fork(assembler, CC_BELOW, steps[steps[index].taken].label, steps[steps[index].next].label);
}

/* The fragments lie in a random order, so jumps go both ways and are short, long, inverted and absent. */
static void write_program(Step *steps, uint8_t *code, uint64_t *seed)
{
    Pool pool = {.arena = ARENA_SCRATCH};
    Assembler assembler = {.pool = &pool};
    unsigned order[FRAGMENTS];
    for (unsigned index = 0; index < FRAGMENTS; index++) {
        unsigned taken = index + 1 + unit_random(seed) % 4;
        steps[index] = (Step){asm_label(&assembler), unit_random(seed) % 8, MIN(taken, FRAGMENTS - 1), index + 1};
        steps[index].label->aligned = unit_random(seed) % 8 == 0;
        unsigned place = index - unit_random(seed) % MIN(index + 1, 6);
        order[index] = index;
        order[index] = order[place];
        order[place] = index;
    }
    Chain chain = {0};
    asm_bind_in(&assembler, &chain, asm_label(&assembler));
    asm_load_immediate(&assembler, RAX, 0);
    asm_jump(&assembler, steps[0].label);
    for (unsigned index = 0; index < FRAGMENTS; index++) {
        asm_bind(&assembler, steps[order[index]].label);
        write_step(&assembler, steps, order[index]);
    }
    CU_ASSERT_FATAL(assembler_link(&assembler, &chain) <= CODE_SIZE);
    assembler_write(&assembler, &chain, code, (uintptr_t)code);
    pool_release(&pool);
}

TEST(linked_fragments_go_where_they_were_sent)
{
    memory_initialize(64 * MIB);
    uint8_t *code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CU_ASSERT_FATAL(code != MAP_FAILED);
    uint64_t seed = 1;
    for (unsigned program = 0; program < PROGRAMS; program++) {
        Step steps[FRAGMENTS];
        write_program(steps, code, &seed);
        for (unsigned run = 0; run < 10; run++) {
            uint64_t bits = unit_random(&seed);
            CU_ASSERT_EQUAL_FATAL(((uint64_t(*)(uint64_t))code)(bits), expected_result(steps, bits));
        }
    }
    munmap(code, CODE_SIZE);
}

/* The registers whose encodings are irregular, against the tables of Intel's manual. */
TEST(irregular_operands_are_encoded)
{
    const struct {
        unsigned opcode;
        Register reg;
        Operand operand;
        uint8_t size;
        uint8_t bytes[8];
    } cases[] = {
        {X86_LOAD, RAX, based(RSP, 0), 3, {0x8b, 0x04, 0x24}},
        {X86_LOAD, RAX, based(R12, 8), 5, {0x41, 0x8b, 0x44, 0x24, 0x08}},
        {X86_LOAD, RCX, based(RBP, 0), 3, {0x8b, 0x4d, 0x00}},
        {X86_LOAD | WIDE, R9, based(R13, -129), 7, {0x4d, 0x8b, 0x8d, 0x7f, 0xff, 0xff, 0xff}},
        {X86_STORE, RDX, indexed(R13, R12, 3, 0), 5, {0x43, 0x89, 0x54, 0xe5, 0x00}},
        {X86_STORE_BYTE, RSI, based(RAX, 0), 3, {0x40, 0x88, 0x30}},
        {X86_POPCNT | WIDE, R8, direct(RBX), 5, {0xf3, 0x4c, 0x0f, 0xb8, 0xc3}},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Pool pool = {.arena = ARENA_SCRATCH};
        Assembler assembler = {.pool = &pool};
        asm_bind_in(&assembler, &(Chain){0}, asm_label(&assembler));
        asm_instruction(&assembler, cases[index].opcode, cases[index].reg, cases[index].operand);
        CU_ASSERT_EQUAL_FATAL(assembler.size, cases[index].size);
        CU_ASSERT_EQUAL(memcmp(assembler.bytes, cases[index].bytes, assembler.size), 0);
        pool_release(&pool);
    }
}

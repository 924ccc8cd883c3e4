/* The System V x86-64 side of c_stack.h. No fiber changes the floating-point control words, so they are not saved. */
#include "worker/runtime/c_stack.h"

/* Six registers and a pad, which with the return address keep the stack aligned to 16 bytes. */
#define SAVE_REGISTERS "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; push %rax\n"
#define RESTORE_REGISTERS "pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"

// clang-format off
__asm__(".pushsection .text\n"
        ".globl c_stack_enter\n"
        ".type c_stack_enter, @function\n"
        "c_stack_enter:\n"
        SAVE_REGISTERS
        "mov %rsp, (%rdi)\n"
        "test %rcx, %rcx\n"
        "jnz 1f\n"
        "mov %rdx, %rdi\n"
        "call *%rsi\n"
        RESTORE_REGISTERS
        "ret\n"
        "1: sub %r8, %rsp\n"
        "mov %rsp, %rdi\n"
        "mov %rcx, %rsi\n"
        "mov %r8, %rcx\n"
        "rep movsb\n"
        RESTORE_REGISTERS
        "ret\n"
        ".size c_stack_enter, . - c_stack_enter\n"

        ".globl c_stack_leave\n"
        ".type c_stack_leave, @function\n"
        "c_stack_leave:\n"
        SAVE_REGISTERS
        "mov %rdx, %rbx\n"
        "mov %rsi, %rax\n"
        "mov %rsp, %rsi\n"
        "call *%rax\n"
        "mov %rbx, %rsp\n"
        RESTORE_REGISTERS
        "ret\n"
        ".size c_stack_leave, . - c_stack_leave\n"
        ".popsection\n");
// clang-format on

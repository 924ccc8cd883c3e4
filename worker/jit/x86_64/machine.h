/* worker/jit/x86_64/machine.h: the jump from the driver into compiled code and back. */
#ifndef CORDON_WORKER_JIT_X86_64_MACHINE_H
#define CORDON_WORKER_JIT_X86_64_MACHINE_H

#include "worker/jit/stubs.h"
#include "worker/runtime/thread.h"

typedef struct {
    Stub stub;      /* The one through which compiled code left. */
    uint8_t *stack; /* The Java stack pointer then. */
} Exit;

/* Both directions are jumps, not calls, so that the processor's return predictor holds only the calls of compiled code
 * and stays right when a compiled method calls an interpreted one. */
static ALWAYS_INLINE Exit machine_run(Thread *thread, Stub stub, void *stack)
{
    register Thread *current __asm__("r15") = thread;
    register uintptr_t heap __asm__("r14") = HEAP_BASE;
    uintptr_t address = stub_address(stub);
    __asm__ volatile("lea -128(%%rsp), %%rsp\n" /* Over the red zone. */
                     "push %%rbp\n"
                     "lea 1f(%%rip), %%rbp\n"
                     "push %%rbp\n"
                     "mov %%rsp, %c[c_stack](%%r15)\n"
                     "mov %%rdx, %%rsp\n"
                     "jmp *%%rax\n"
                     "1: mov 8(%%rsp), %%rbp\n"
                     "lea 144(%%rsp), %%rsp\n"
                     : "+a"(address), "+d"(stack)
                     : "r"(current), "r"(heap), [c_stack] "i"(offsetof(Thread, c_stack))
                     : "rbx", "rcx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "xmm0", "xmm1", "xmm2",
                       "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
                       "xmm14", "xmm15", "cc", "memory");
    return (Exit){(Stub)address, stack};
}

/* Whether this processor runs the code that the compiler writes: x86-64-v3, which has AVX2, BMI2 and FMA. */
bool machine_is_supported(void);

/* Given a signal's ucontext. */
uintptr_t machine_program_counter(const void *ucontext);
/* Makes the interrupted code continue as if it had called `stub` with this return address. */
void machine_redirect(void *ucontext, Stub stub, uintptr_t return_address);

#endif

#include "worker/jit/x86_64/machine.h"

#include <ucontext.h>

bool machine_is_supported(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("fma") && __builtin_cpu_supports("popcnt");
}

uintptr_t machine_program_counter(const void *ucontext)
{
    return (uintptr_t)((const ucontext_t *)ucontext)->uc_mcontext.gregs[REG_RIP];
}

void machine_redirect(void *ucontext, Stub stub, uintptr_t return_address)
{
    greg_t *registers = ((ucontext_t *)ucontext)->uc_mcontext.gregs;
    registers[REG_RSP] -= (greg_t)sizeof return_address;
    *(uintptr_t *)registers[REG_RSP] = return_address;
    registers[REG_RIP] = (greg_t)stub_address(stub);
}

#include "worker/jit/compiler.h"

#include "worker/jit/stubs.h"

const char *compile(CompiledMethod *code)
{
    return "no back end";
}

void stubs_generate(void)
{
    UNREACHABLE();
}

#include "tests/worker/classfile/inspect.h"
#include "tests/worker/classfile/jdk_classes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    jdk_open();
    inspect_format((Span){data, (uint32_t)size});
    return 0;
}

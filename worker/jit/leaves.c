#include "worker/jit/leaves.h"

#include <math.h>

#define LEAF_AS_ROW(name, function) [LEAF_##name] = (void (*)(void))function,
void (*const leaf_functions[LEAF_COUNT])(void) = {LEAVES(LEAF_AS_ROW)};

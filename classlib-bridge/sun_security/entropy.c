/* SeedGenerator's extra seed. The library would gather it from the network interfaces and the names of temporary files:
 * the first are refused, which would show in the report of every guest that uses a DRBG, and the second are few. */
#include "classlib-bridge/io/bytes.h"
#include "classlib-bridge/io/errors.h"

#include <sys/random.h>

NATIVE(system_entropy)
{
    uint8_t seed[20];
    if (getentropy(seed, sizeof seed) < 0)
        return throw_error(thread, "java/lang/InternalError", errno);
    return ref_value(bytes_to_array(thread, seed, sizeof seed));
}

NATIVE_CLASS("sun/security/provider/SeedGenerator",
             ROW("getSystemEntropy", "()[B", CAPABILITY_ENTROPY, system_entropy));

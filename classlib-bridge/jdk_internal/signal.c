/* jdk.internal.misc.Signal. No signal of the kernel's reaches a guest; it can only raise one in its own VM. */
#include "classlib-bridge/natives.h"

#include <signal.h>
#include <string.h>

NATIVE(find_signal)
{
    char name[16];
    if (string_encode(arguments[0].ref, ENCODING_MODIFIED_UTF8, name, sizeof name) < sizeof name)
        for (int number = 1; number < NSIG; number++)
            if (sigabbrev_np(number) && strcmp(sigabbrev_np(number), name) == 0)
                return int_value(number);
    return int_value(-1);
}

NATIVE(raise_signal)
{
    return java_call_static(thread, "jdk/internal/misc/Signal", "dispatch", "(I)V", (Value[]){arguments[0]});
}

NATIVE_CLASS("jdk/internal/misc/Signal", ROW("findSignal0", "(Ljava/lang/String;)I", CAPABILITY_COMPUTE, find_signal),
             FORWARD("handle0", "(IJ)J", CAPABILITY_SIGNAL, "jdk/internal/cordon/Signals"),
             ROW("raise0", "(I)V", CAPABILITY_SIGNAL, raise_signal));

/* It would install handlers for SIGHUP, SIGINT and SIGTERM. */
NATIVE_CLASS("java/lang/Terminator", NOTHING_TO_DO("setup", "()V"));

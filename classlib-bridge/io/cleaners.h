/* classlib-bridge/io/cleaners.h: getting back what a guest dropped without closing it.
 * Programs that leak a Deflater or a stream now and then work under HotSpot, whose limits on both are far away. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_CLEANERS_H
#define CORDON_CLASSLIB_BRIDGE_IO_CLEANERS_H

#include "classlib-bridge/natives.h"

/* Collects, and gives the cleaners of what was unreachable a turn. Blocks, and leaves no exception pending. */
void cleaners_run(Thread *thread);

#endif

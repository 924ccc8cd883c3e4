/* classlib-bridge/io/kernel_buffers.h: the kernel's buffers of pipes and sockets, as part of the memory limit. Each of
 * these may collect, and ends the run as memory_limit if even that leaves no room. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_KERNEL_BUFFERS_H
#define CORDON_CLASSLIB_BRIDGE_IO_KERNEL_BUFFERS_H

#include "classlib-bridge/io/guest_file.h"

/* Either end of a pipe keeps its buffer alive, so each pays for it. */
void kernel_buffers_charge_pipe(Thread *thread, GuestFile *end);

/* Call when a socket starts to connect or its buffer sizes are set. */
void kernel_buffers_measure_socket(Thread *thread, GuestFile *socket);

/* Call after any read or write. `count` may be an error. */
void kernel_buffers_note_transfer(Thread *thread, GuestFile *file, int64_t count);

/* Does not collect. */
void kernel_buffers_refund(GuestFile *file);

#endif

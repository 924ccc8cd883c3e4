/* classlib-bridge/io/kernel_memory.h: what the kernel holds for a guest, as part of the memory limit: the buffers of
 * pipes and sockets, and files in RAM. Each of these may collect, and ends the run as memory_limit if even that leaves
 * no room. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_KERNEL_MEMORY_H
#define CORDON_CLASSLIB_BRIDGE_IO_KERNEL_MEMORY_H

#include "classlib-bridge/io/guest_file.h"

/* Either end of a pipe keeps its buffer alive, so each pays for it. */
void kernel_memory_charge_pipe(Thread *thread, GuestFile *end);

/* Call when a socket starts to connect or its buffer sizes are set. */
void kernel_memory_measure_socket(Thread *thread, GuestFile *socket);

/* Call after any read or write. `count` may be an error. Only sockets need it. */
void kernel_memory_note_transfer(Thread *thread, GuestFile *file, int64_t count);

/* Call after making a file, or making one `size` bytes longer at most. */
void kernel_memory_note_growth(Thread *thread, uint64_t size);

/* Call once the kernel's side of a file is closed. Does not collect. */
void kernel_memory_refund(GuestFile *file);

#endif

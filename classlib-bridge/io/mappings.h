/* classlib-bridge/io/mappings.h: files mapped into memory, from FILE_MAPPINGS_BASE up.
 * The pages of a shared mapping belong to the file. A private one is on the ledger at its whole length, because the VM
 * cannot see which of its pages have been written. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_MAPPINGS_H
#define CORDON_CLASSLIB_BRIDGE_IO_MAPPINGS_H

#include "worker/types.h"

/* In the order of FileChannelImpl's constants. */
typedef enum { MAPPING_READ_ONLY, MAPPING_READ_WRITE, MAPPING_PRIVATE } MappingMode;

/* Returns the address or a negated errno value; -ENOMEM when memory, addresses or mappings have run out. */
int64_t mapping_create(int kernel_descriptor, MappingMode mode, int64_t offset, size_t size);
/* Returns 0, or -EINVAL if no mapping starts at `address`. */
int mapping_destroy(uintptr_t address);
void mappings_destroy_all(void);

/* Whether any file is mapped, and for one of them what origin_new gave. */
bool mappings_find_any(const char **origin);

#endif

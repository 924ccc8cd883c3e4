/* supervisor/diagnose/heap_dump.h: the file to which a worker's heap dump goes. The supervisor does not read it. */
#ifndef CORDON_SUPERVISOR_DIAGNOSE_HEAP_DUMP_H
#define CORDON_SUPERVISOR_DIAGNOSE_HEAP_DUMP_H

#include "shared/reader.h"

typedef struct HeapDump HeapDump;

/* Holds the folder of the absolute `path` open, so that nothing a guest does can lead the dump elsewhere. The file is
 * made when the first bytes come, and must not exist then. Its size is bounded by the worker's `memory_limit`. */
MUST_CHECK Status heap_dump_open(const char *path, uint64_t memory_limit, HeapDump **out, Problem *problem);

/* Takes the payload of a MESSAGE_HEAP_DUMP. A failure is kept for heap_dump_failure. */
void heap_dump_add(HeapDump *dump, Reader bytes);

/* NULL once the whole dump is in the file, and otherwise the reason why it is not. */
const char *heap_dump_failure(const HeapDump *dump);

/* If a dump was begun, says on stderr what became of it. */
void heap_dump_announce(const HeapDump *dump);

/* Removes a dump that is not complete. Accepts NULL. */
void heap_dump_close(HeapDump *dump);

#endif

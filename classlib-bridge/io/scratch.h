/* classlib-bridge/io/scratch.h: the files that a function's initialization leaves in its private folder. They are kept
 * in the native arena, so they are part of its image. Nothing here collects or throws. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_SCRATCH_H
#define CORDON_CLASSLIB_BRIDGE_IO_SCRATCH_H

#include "shared/status.h"

#include <sys/types.h>

/* Keeps the folder's name and what it holds. */
MUST_CHECK Status scratch_keep(Problem *problem);

/* In a VM that comes from an image: makes the name that was kept lead to this worker's folder. */
MUST_CHECK Status scratch_adopt(Problem *problem);

/* Makes the folder hold what was kept, and no more. It does nothing unless this worker lacks those files or has changed
 * some file since, and it writes again only the files that may differ. No file may be open for writing. */
MUST_CHECK Status scratch_restore(Problem *problem);

/* Every file that is opened for writing is announced here. */
void scratch_note_writer(ino_t inode);

#endif

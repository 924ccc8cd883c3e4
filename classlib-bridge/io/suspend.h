/* classlib-bridge/io/suspend.h: open files in a state that is to outlast the kernel's descriptors.
 * A suspended file has no descriptor, so no call can leave a position or a lock on it. Its next use opens it again. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_SUSPEND_H
#define CORDON_CLASSLIB_BRIDGE_IO_SUSPEND_H

#include "classlib-bridge/io/guest_file.h"

/* Suspends every open file. If one cannot be opened again, it fails with what that is, and changes nothing. */
MUST_CHECK Status files_suspend(Problem *problem);

/* For guest_file_find. A file that is gone or has changed becomes KIND_ENDED, with a line on stderr. */
void file_resume(GuestFile *file);

/* Before a rewind: closes every descriptor and removes every mapping, without a word to the threads that use them. */
void files_abandon(void);

#endif

/* classlib-bridge/io/suspend.h: open files in a state that is to outlast the kernel's descriptors.
 * A suspended file has no descriptor, so no call can leave a position or a lock on it. Its next use opens it again. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_SUSPEND_H
#define CORDON_CLASSLIB_BRIDGE_IO_SUSPEND_H

#include "classlib-bridge/io/guest_file.h"

/* Suspends every open file. If one cannot be opened again, it fails with what that is, and changes nothing. */
MUST_CHECK Status files_suspend(Problem *problem);

/* For guest_file_find. If the file is gone or has changed, it says so on stderr and returns false. */
bool file_resume(int32_t number);

/* From the first call until files_suspend, a thread that waits in a selector does so without C frames and without the
 * kernel, in `held_threads`. It repeats its native at its deadline, or once any selector or eventfd is used. The second
 * ends that for good, where the state is not to be kept after all. */
void selectors_hold_threads(void);
void selectors_release_threads(void);

/* Before a reset: closes every descriptor and removes every mapping, without a word to the threads that use them. */
void files_abandon(void);

#endif

/* worker/jit/renewal.h: replacing the profiles that came with the boot image by this run's.
 *
 * The image's code fills in no profile, so the library's would go on describing the programs that the image was trained
 * with. Hot code that rests on such a profile is therefore not optimized at once. Its method goes back to the
 * interpreter for some calls, as do the like methods that it calls. Their code stays installed,
 * and is entered again afterwards. Nothing here collects or throws. */
#ifndef CORDON_WORKER_JIT_RENEWAL_H
#define CORDON_WORKER_JIT_RENEWAL_H

#include "worker/jit/code.h"
#include "worker/runtime/frame.h"

/* For the boot image, once it has its code: marks the profile as foreign, or drops it if the method has no code. */
void renewal_disown(Method *method);
/* Drops the profile if it is foreign. */
void renewal_forget(Method *method);

/* Has a hot method interpreted until its script has spent `budget`. */
void renewal_begin(Method *method, int32_t budget);
/* Does nothing unless the method is being renewed. */
void renewal_end(Method *method);
/* The driver is about to enter the method's code. Returns whether it must interpret the method instead. */
bool renewal_claims_call(const Thread *thread, Link caller, Method *method);

#endif

/* classlib-bridge/image_audit.h: what a boot image must not hold, since every run would share it. */
#ifndef CORDON_CLASSLIB_BRIDGE_IMAGE_AUDIT_H
#define CORDON_CLASSLIB_BRIDGE_IMAGE_AUDIT_H

#include "policy/job.h"

/* Follows a full collection. Ends the run as an internal error, naming the culprit, if the VM holds entropy, its
 * process id, its environment, a host name, an open file, a path of the job's, or anything of a guest's. */
void image_audit(const Job *job);

#endif

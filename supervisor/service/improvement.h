/* supervisor/service/improvement.h: better images for functions that reset, whose workers forget what they compile.
 *
 * Such a worker sends hints of what was hot. A new worker compiles that into the next image, without calling the
 * handler. It waits for its turn and its memory like any other work of the tenant. */
#ifndef CORDON_SUPERVISOR_SERVICE_IMPROVEMENT_H
#define CORDON_SUPERVISOR_SERVICE_IMPROVEMENT_H

#include "supervisor/service/version.h"

/* The hints, which are copied, are from a worker of the version's present image. They are dropped if an improvement is
 * under way. `improved` is called if the version gets a new image. */
void improvement_offer(Version *version, Reader hints, void (*improved)(Version *version));

#endif

/* supervisor/service/janitor.h: removes scratch folders on a thread of its own. A guest can leave enough files there to
 * hold up the event loop, and so every tenant, for seconds. */
#ifndef CORDON_SUPERVISOR_SERVICE_JANITOR_H
#define CORDON_SUPERVISOR_SERVICE_JANITOR_H

/* As scratch_remove, but later. It copies the path, which lies in the work folder: what is still waiting when the
 * service stops goes with that. */
void janitor_remove(const char *path, int directory);

#endif

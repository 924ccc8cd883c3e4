/* supervisor/service/janitor.h: removes scratch folders on a thread of its own. A guest can leave enough files there to
 * hold up the event loop, and so every tenant, for seconds. */
#ifndef CORDON_SUPERVISOR_SERVICE_JANITOR_H
#define CORDON_SUPERVISOR_SERVICE_JANITOR_H

/* As scratch_remove, but later. It copies the path. */
void janitor_remove(const char *path, int directory);

/* Waits until all of them are gone. */
void janitor_finish(void);

#endif

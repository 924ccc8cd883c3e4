/* supervisor/files/broker.h: the file broker. It resolves each path that a worker sends, judges what it resolved to,
 * and then acts on that path with links turned off, so a link that changes in between gains nothing. */
#ifndef CORDON_SUPERVISOR_FILES_BROKER_H
#define CORDON_SUPERVISOR_FILES_BROKER_H

#include "supervisor/files/grants.h"

#include <sys/types.h>

/* The whole life of a process with the sockets of supervisor/notice.h: confines it, and serves until it is killed. If
 * the supervisor dies first, it removes the scratch. */
void file_broker_run(const Job *job, const Grants *given, pid_t worker);

/* The same arguments as bytes, which cordon-files reads from its stdin. */
void file_broker_encode(const Job *job, const Grants *given, pid_t worker, Buffer *out);
MUST_CHECK Status file_broker_decode(Reader in, Job *job, Grants *given, pid_t *worker);

#endif

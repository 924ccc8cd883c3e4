/* supervisor/files/lone_jar.h: a class path that is one jar is handed to the worker open. A program that touches no
 * other file then needs no file broker, which is a fifth of the shortest run. */
#ifndef CORDON_SUPERVISOR_FILES_LONE_JAR_H
#define CORDON_SUPERVISOR_FILES_LONE_JAR_H

#include "supervisor/files/grants.h"

/* Returns the jar, open for reading, and sets `job->lone_jar`. Returns -1 unless the path is free of links and the
 * broker would open it too. `job` is otherwise complete. */
int lone_jar_open(Job *job, const Grants *given);

#endif

/* classlib-bridge/jdk_internal/properties.h: the system properties that differ from job to job. */
#ifndef CORDON_CLASSLIB_BRIDGE_JDK_INTERNAL_PROPERTIES_H
#define CORDON_CLASSLIB_BRIDGE_JDK_INTERNAL_PROPERTIES_H

#include "policy/job.h"

/* Adds names and values by turns. The last value of a name wins. */
void properties_of_run(const Job *job, StringList *list);

#endif

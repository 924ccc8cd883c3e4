/* supervisor/source/compile.h: FILE.java. The JDK's javac runs in a worker of its own, with limits of its own and none
 * of the run's grants. */
#ifndef CORDON_SUPERVISOR_SOURCE_COMPILE_H
#define CORDON_SUPERVISOR_SOURCE_COMPILE_H

#include "supervisor/cli/site.h"
#include "supervisor/outcome.h"

/* All zeros is nothing to remove. */
typedef struct {
    char *path;
    int directory;
} Compiled;

/* Compiles the file that `job->main` names against the job's class path, which `grants` let it read. If the verdict is
 * VERDICT_OK, the outcome is empty, and the job and the grants now launch the compiled classes. */
Outcome source_compile(const Site *site, Job *job, Grants *grants, Compiled *compiled);

/* Call after the run, whatever source_compile gave. */
void source_remove(Compiled *compiled);

#endif

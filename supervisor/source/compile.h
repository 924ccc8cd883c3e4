/* supervisor/source/compile.h: FILE.java. The JDK's javac runs in a worker of its own, with limits of its own and none
 * of the run's grants. */
#ifndef CORDON_SUPERVISOR_SOURCE_COMPILE_H
#define CORDON_SUPERVISOR_SOURCE_COMPILE_H

#include "supervisor/cli/site.h"
#include "supervisor/outcome.h"

#define COMPILER_MEMORY (768 * MIB)

/* All zeros is nothing to remove. */
typedef struct {
    char *path;
    int directory;
} Compiled;

/* Compiles the file that `job->main` names against the job's class path, which `grants` let it read. If the verdict is
 * VERDICT_OK, the outcome is empty, and the job and the grants now launch the compiled classes. */
Outcome source_compile(const Site *site, Job *job, Grants *grants, Compiled *compiled);

/* The steps of source_compile, for a caller that runs the compiler itself. source_plan fills a job from job_default,
 * and empty grants. That worker prints the class to launch, of the first source that has one. source_judge turns its
 * outcome into the run's. */
MUST_CHECK Status source_plan(const Site *site, const StringList *sources, const char *class_path,
                              const Grants *readable, Compiled *compiled, Job *compiler, Grants *grants,
                              Problem *problem);
Outcome source_judge(const Outcome *compiler, const char *source);
void source_add_classes(const Compiled *compiled, Job *job, Grants *grants);

/* Call after the run, whatever source_compile gave. */
void source_remove(Compiled *compiled);

#endif

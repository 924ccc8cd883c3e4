/* supervisor/cli/console.h: runs a worker on this process's own standard streams. */
#ifndef CORDON_SUPERVISOR_CLI_CONSOLE_H
#define CORDON_SUPERVISOR_CLI_CONSOLE_H

#include "supervisor/worker.h"

/* Sets up the signals and standard descriptors that running a worker needs. Call it before opening any file. */
void console_prepare(void);

/* Runs the worker to its end and delivers all its output. With `captured`, stdout goes there instead, and stdin is
 * empty. The caller frees the outcome. */
Outcome console_run(const WorkerPlan *plan, Buffer *captured);

/* Prints the line that a stop is owed, and returns the exit status. If a signal asked this process to end, it now does,
 * by that signal. */
int console_finish(const Outcome *outcome);

#endif

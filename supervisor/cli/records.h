/* supervisor/cli/records.h: the files that `cordon run` writes about a run: report, profile and heap dump. */
#ifndef CORDON_SUPERVISOR_CLI_RECORDS_H
#define CORDON_SUPERVISOR_CLI_RECORDS_H

#include "supervisor/cli/arguments.h"
#include "supervisor/worker.h"

/* Each pointer is NULL unless that file was asked for. */
typedef struct {
    FILE *report;
    FILE *profile_file;
    bool wants_graph;
    Profile profile;
    HeapDump *heap_dump;
} Records;

/* Opens them in a zeroed `records` before the guest runs, and hides them from it. Call records_finish whatever the
 * result. */
MUST_CHECK Status records_open(Records *records, const char *working_directory, const RunArguments *arguments,
                               Grants *grants, Problem *problem);

/* Writes and closes them. If the report or the profile cannot be written, `outcome` becomes an internal error. */
void records_finish(Records *records, Outcome *outcome);

#endif

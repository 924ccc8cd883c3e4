/* supervisor/cli/class_path.h: class paths, and what they let a guest read. No jar or class file is opened. */
#ifndef CORDON_SUPERVISOR_CLI_CLASS_PATH_H
#define CORDON_SUPERVISOR_CLI_CLASS_PATH_H

#include "supervisor/files/grants.h"

/* Returns `class_path` with its wildcards expanded, and grants each entry. An empty entry is the working directory, of
 * which only the class files are granted. The caller frees the result. */
char *class_path_expand(const char *class_path, const char *working_directory, Grants *grants);

#endif

/* supervisor/cli/argfile.h: the syntax of an @argfile, as the `java` manual gives it. */
#ifndef CORDON_SUPERVISOR_CLI_ARGFILE_H
#define CORDON_SUPERVISOR_CLI_ARGFILE_H

#include "shared/text.h"

/* Appends the words of `text`. White space parts them; `#` starts a comment; within single or double quotes, which end
 * with their line, a backslash escapes a character or continues the line. */
void argfile_split(const char *text, StringList *words);

#endif

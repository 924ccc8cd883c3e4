/* supervisor/diagnose/notes.h: from a worker's notes (shared/notes.h) to keys of its report. */
#ifndef CORDON_SUPERVISOR_DIAGNOSE_NOTES_H
#define CORDON_SUPERVISOR_DIAGNOSE_NOTES_H

#include "shared/reader.h"
#include "supervisor/outcome.h"

/* Sets `outcome->findings` from those notes that bear on its verdict, and names the first deadlock in its message.
 * The notes may be nonsense, of which it takes what is well formed; they must not change meanwhile. */
void notes_explain(Reader notes, Outcome *outcome);

/* A new object with the keys "memory_bytes" and "largest_classes", as far as the notes have them. */
json_t *notes_about_memory(Reader notes);

#endif

/* supervisor/files/grants.h: which paths a guest may reach, and how. */
#ifndef CORDON_SUPERVISOR_FILES_GRANTS_H
#define CORDON_SUPERVISOR_FILES_GRANTS_H

#include "policy/job.h"

typedef enum {
    REACH_READ,          /* A file or tree. */
    REACH_WRITE,         /* The same, and changing it. */
    REACH_CLASS_FILES,   /* Reading the class files of a tree, and nothing else in it. */
    REACH_WAYPOINT,      /* Knowing that the path exists, as the guest knows of the folders above every grant. */
    REACH_HIDDEN,        /* Nothing in this tree, whatever else is granted. */
    REACH_HIDDEN_PREFIX, /* The same for every path that starts with this text. */
    REACH_OWN_READ,      /* Cordon's scratch for this run, which counts before what is hidden. */
    REACH_OWN_WRITE,
} Reach;

typedef struct {
    Reach reach;
    char *path;
} Grant;

/* All zeros is an empty list. */
typedef struct {
    Grant *items;
    size_t count;
} Grants;

/* From least to most, each including those before it. */
typedef enum { ACCESS_HIDDEN, ACCESS_NONE, ACCESS_WAYPOINT, ACCESS_READ, ACCESS_WRITE } Access;

/* `path` is absolute. */
void grants_add(Grants *grants, Reach reach, const char *path);
void grants_free(Grants *grants);

/* All that the job's guest can reach: `given`, the policy's grants, and those that every guest has. Each path is
 * resolved, so this reads the file system. */
Grants grants_resolve(const Grants *given, const Job *job);

/* Whether `given` alone lets the job's guest read a resolved path. It looks at fewer files than grants_resolve. */
bool grants_let_read(const Grants *given, const Job *job, const char *path);

/* The next four take resolved grants and a resolved path. */
Access grants_access(const Grants *grants, const char *path);

/* Whether something hidden lies beneath the path, and would come to light if it were renamed. */
bool grants_hide_beneath(const Grants *grants, const char *path);

/* Whether a grant names this path, or one beneath it. */
bool grants_lead_through(const Grants *grants, const char *path);

/* Whether it is the very folder that Cordon made for the guest to write in. */
bool grants_is_scratch(const Grants *grants, const char *path);

/* Holds the calling process to the grants with Landlock, where the kernel has version 2 or later: the first version
 * refuses every rename between directories. It can still remove `scratch`. */
MUST_CHECK Status grants_enforce(const Grants *grants, const char *scratch, Problem *problem);

#endif

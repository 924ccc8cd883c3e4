/* policy/resolve.h: finds what a path resolves to, so that it can be judged before it is used. */
#ifndef CORDON_POLICY_RESOLVE_H
#define CORDON_POLICY_RESOLVE_H

#include "shared/base.h"

#include <limits.h>

typedef struct {
    /* Absolute, and free of links, `.` and `..`. Past a name that is missing, the rest is taken as it was written. */
    char path[PATH_MAX];
    /* Why the walk could not reach the last name's folder, or 0. That name itself need not exist. */
    int error;
    bool complete;        /* If not, the walk stopped early, and `path` is some other place than the one meant. */
    bool refused;         /* The guard stopped the walk at `path`. */
    bool needs_directory; /* It was written with a final slash or dot. */
} Resolution;

/* Keeps a walk from revealing which directories exist outside the grants, as /secret/name/../../granted would. */
typedef struct {
    const void *context;
    bool (*may_leave)(const void *context, const char *directory);
    /* Whether the guest could have written this link's text. The `..` of any other link is the operator's. */
    bool (*may_have_made)(const void *context, const char *link);
} ResolveGuard;

/* Walks `path` from `base`, which is already resolved. With `follow` false, a link in last place is the result.
 * `guard` may be NULL. Links can change afterwards, so use the result with RESOLVE_NO_SYMLINKS. */
void resolve_path(Resolution *out, const char *base, const char *path, bool follow, const ResolveGuard *guard);

/* What resolve_path gives if no name on the way is a link or is missing, which is for the caller to find out. Reads no
 * file. Returns false if more matters than that: for `..`, a final slash or dot, or a path that is too long. */
bool resolve_by_spelling(Resolution *out, const char *base, const char *path);

#endif

/* classlib-bridge/io/paths.h: what java.io and sun.nio.fs both ask about a path.
 * A few files under /dev exist in the bridge alone, so they need no grant and do not start the file broker. */
#ifndef CORDON_CLASSLIB_BRIDGE_IO_PATHS_H
#define CORDON_CLASSLIB_BRIDGE_IO_PATHS_H

#include "classlib-bridge/io/guest_file.h"

#include <limits.h>

typedef struct {
    char text[PATH_MAX];
} Path;

/* `string` is not null. Returns 0, -ENAMETOOLONG, or -EINVAL if it holds a zero character. */
int path_from_string(Ref string, Path *path);

bool path_is_device(const char *path, GuestFileKind *kind);
void device_stat(GuestFileKind kind, struct stat *out);

/* As the host's calls, devices included. */
int path_stat(const char *path, bool follow_links, struct stat *out);
int path_access(const char *path, int mode);
int path_resolve(const char *path, Path *out);

/* Resolves the longest part of the absolute `path` that exists, and drops `.` and `..` from the rest by their spelling,
 * as File.getCanonicalPath does. A path that the policy hides is treated by its spelling alone. */
int path_canonicalize(const char *path, Path *out);

/* Removes `.`, `..` and repeated slashes from an absolute path, in place. */
void path_collapse(char *path);

/* The names in an open directory, without `.` and `..`. */
typedef struct {
    int32_t number;
    uint32_t next;
    uint32_t end;
    bool is_complete;
    _Alignas(8) char entries[8 * KIB];
} Listing;

/* Returns 1 and a name that is good until the next call, 0 at the end, or an error. */
int listing_next(Listing *listing, const char **name);

#endif

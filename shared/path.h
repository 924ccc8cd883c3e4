/* shared/path.h: paths as text. Nothing here looks at the file system. */
#ifndef CORDON_SHARED_PATH_H
#define CORDON_SHARED_PATH_H

#include "shared/base.h"

/* Whether `path` is `root` or lies beneath it. Both are absolute, without `.`, `..` or needless slashes. */
bool path_is_within(const char *path, const char *root);

/* `path` if it is absolute, and otherwise `path` under `base`. The caller frees it. */
char *path_absolute(const char *base, const char *path);

/* The folder that holds an absolute path. The caller frees it. */
char *path_parent(const char *path);

#endif

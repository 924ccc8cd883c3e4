#include "shared/path.h"

#include "shared/text.h"

bool path_is_within(const char *path, const char *root)
{
    const char *rest = text_after(path, root);
    return rest && (*rest == '\0' || *rest == '/' || text_equal(root, "/"));
}

char *path_absolute(const char *base, const char *path)
{
    if (path[0] == '/')
        return text_copy(path);
    return text_format("%s/%s", text_equal(base, "/") ? "" : base, path);
}

char *path_parent(const char *path)
{
    char *parent = text_copy(path);
    char *slash = strrchr(parent, '/');
    slash[slash == parent ? 1 : 0] = '\0';
    return parent;
}

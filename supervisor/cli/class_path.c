#include "supervisor/cli/class_path.h"

#include "policy/resolve.h"
#include "shared/path.h"

#include <dirent.h>
#include <stdlib.h>

static void add_entry(Buffer *expanded, const char *entry)
{
    buffer_append(expanded, entry, strlen(entry));
    buffer_append(expanded, ":", 1);
}

static bool is_jar_name(const char *name)
{
    return text_ends_with(name, ".jar") || text_ends_with(name, ".JAR");
}

static int is_jar_entry(const struct dirent *entry)
{
    return is_jar_name(entry->d_name) && !strchr(entry->d_name, ':');
}

/* The operator named the folder, not each link in it; so a link is granted only if it leads to a jar. Returns whether
 * there was any jar. */
static bool expand_wildcard(const char *entry, const char *working_directory, Buffer *expanded, Grants *grants)
{
    char *prefix = text_format("%.*s", (int)strlen(entry) - 1, entry);
    char *folder = path_absolute(working_directory, prefix);
    struct dirent **jars = NULL;
    int count = scandir(folder, &jars, is_jar_entry, alphasort);
    for (int index = 0; index < count; index++) {
        char *jar = text_format("%s%s", prefix, jars[index]->d_name);
        char *absolute = path_absolute(working_directory, jar);
        Resolution target;
        resolve_path(&target, "/", absolute, true, NULL);
        add_entry(expanded, jar);
        if (target.complete && is_jar_name(target.path))
            grants_add(grants, REACH_READ, absolute);
        free(absolute);
        free(jar);
        free(jars[index]);
    }
    free(jars);
    free(folder);
    free(prefix);
    return count > 0;
}

char *class_path_expand(const char *class_path, const char *working_directory, Grants *grants)
{
    Buffer expanded = {0};
    char *copy = text_copy(class_path);
    for (char *rest = copy, *entry; (entry = strsep(&rest, ":"));) {
        bool wildcard = text_equal(entry, "*") || text_ends_with(entry, "/*");
        if (wildcard && expand_wildcard(entry, working_directory, &expanded, grants))
            continue;
        char *absolute = path_absolute(working_directory, entry);
        add_entry(&expanded, entry);
        grants_add(grants, entry[0] ? REACH_READ : REACH_CLASS_FILES, absolute);
        free(absolute);
    }
    free(copy);
    expanded.bytes[expanded.size - 1] = '\0';
    return (char *)expanded.bytes;
}

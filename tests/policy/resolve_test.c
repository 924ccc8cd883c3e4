#include "policy/resolve.h"
#include "shared/text.h"
#include "supervisor/files/scratch.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NAMES = 5 };

TEST(resolving_agrees_with_the_c_library)
{
    static const char *const names[] = {"a",    "b",        "file",    "up", "down", "to-file",
                                        "loop", "dangling", "missing", ".",  "..",   ""};
    Problem problem;
    int top;
    char *scratch = scratch_name("/tmp");
    CU_ASSERT_FATAL(scratch_create(scratch, &top, &problem) == STATUS_OK);
    char *base = realpath(scratch, NULL);
    for (int level = 0; level < MOST_NAMES; level++) { /* So that no path climbs out of the scratch folder. */
        text_replace(&base, text_format("%s/level", base));
        CU_ASSERT_FATAL(mkdir(base, 0700) == 0);
    }
    int root = open(base, O_PATH);
    char *absolute = text_format("%s/a/b", base);
    CU_ASSERT(mkdirat(root, "a", 0700) == 0 && mkdirat(root, "a/b", 0700) == 0 &&
              mknodat(root, "a/file", S_IFREG, 0) == 0);
    CU_ASSERT(symlinkat("../..", root, "a/b/up") == 0 && symlinkat(absolute, root, "down") == 0);
    CU_ASSERT(symlinkat("down/../file", root, "to-file") == 0 && symlinkat("loop", root, "a/loop") == 0);
    CU_ASSERT(symlinkat("missing/x", root, "dangling") == 0);

    uint64_t seed = 1;
    size_t found = 0;
    for (int round = 0; round < 20000; round++) {
        char path[PATH_MAX];
        char expected[PATH_MAX];
        int length = snprintf(path, sizeof path, "%s", base);
        for (size_t depth = unit_random(&seed) % MOST_NAMES + 1; depth > 0; depth--)
            length += snprintf(path + length, sizeof path - (size_t)length, "/%s",
                               names[unit_random(&seed) % COUNT_OF(names)]);
        int expected_error = realpath(path, expected) ? 0 : errno;

        Resolution actual;
        struct stat status;
        resolve_path(&actual, "/", path, true, NULL);
        int error = actual.error ? actual.error : lstat(actual.path, &status) != 0 ? errno : 0;
        if (error == 0 && actual.needs_directory && !S_ISDIR(status.st_mode))
            error = ENOTDIR;
        CU_ASSERT_EQUAL(error, expected_error);
        CU_ASSERT(error != 0 || text_equal(actual.path, expected));
        found += error == 0;
    }
    CU_ASSERT(found > 1000);
    close(root);
    scratch_remove(scratch, top);
    CU_ASSERT(access(scratch, F_OK) != 0);
    free(absolute);
    free(base);
    free(scratch);
}

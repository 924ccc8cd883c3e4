#include "policy/settings.h"
#include "shared/path.h"
#include "supervisor/files/grants.h"
#include "supervisor/files/scratch.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static Access access_to(const Job *job, const char *base, const char *name)
{
    Grants grants = grants_resolve(&(Grants){0}, job);
    char *path = path_absolute(base, name);
    Access access = grants_access(&grants, path);
    free(path);
    grants_free(&grants);
    return access;
}

/* The broker starts later than the ceiling is applied, and another run of the same tenant may act in between. */
TEST(a_link_made_after_the_ceiling_was_applied_grants_nothing)
{
    Problem problem;
    int root;
    char *scratch = scratch_name("/tmp");
    CU_ASSERT_FATAL(scratch_create(scratch, &root, &problem) == STATUS_OK);
    char *base = realpath(scratch, NULL);
    CU_ASSERT(mkdirat(root, "own", 0700) == 0 && mkdirat(root, "own/kept", 0700) == 0 &&
              mkdirat(root, "other", 0700) == 0 && symlinkat("kept", root, "own/alias") == 0);
    Policy ceiling = policy_default();
    string_list_adopt(&ceiling.write, path_absolute(base, "own"));
    Job job = job_default();
    text_replace(&job.temporary_directory, path_absolute(base, "own/tmp"));
    text_replace(&job.java_home, path_absolute(base, "jdk"));
    text_replace(&job.working_directory, text_copy("/"));
    string_list_adopt(&job.policy.read, path_absolute(base, "own/alias"));
    string_list_adopt(&job.policy.read, path_absolute(base, "own/late"));
    CU_ASSERT(policy_fit_under(&job.policy, &ceiling, &problem) == STATUS_OK);

    CU_ASSERT(symlinkat("../other", root, "own/late") == 0);
    CU_ASSERT_EQUAL(access_to(&job, base, "other"), ACCESS_NONE);
    CU_ASSERT_EQUAL(access_to(&job, base, "own/kept"), ACCESS_READ);
    policy_clamp(&job.policy, &ceiling);
    CU_ASSERT_EQUAL(job.policy.read.count, 1);
    string_list_adopt(&job.policy.read, path_absolute(base, "own/late"));
    job.policy.paths_are_pinned = false; /* With no ceiling the paths are the operator's, and so are their links. */
    CU_ASSERT_EQUAL(access_to(&job, base, "other"), ACCESS_READ);

    job_free(&job);
    policy_free(&ceiling);
    scratch_remove(scratch, root);
    free(base);
    free(scratch);
}

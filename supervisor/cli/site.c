#include "supervisor/cli/site.h"

#include "shared/path.h"
#include "supervisor/cli/input.h"
#include "supervisor/files/scratch.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

extern const char jdk_found_by_build[];

static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && value[0] ? value : otherwise;
}

static char *directory_from(const Site *site, const char *variable, const char *otherwise)
{
    char *path = path_absolute(site->working_directory, variable_or(variable, otherwise));
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
    return path;
}

static char *user_folder(const char *variable, const char *under_home)
{
    const char *base = variable_or(variable, "");
    const char *home = variable_or("HOME", "");
    if (base[0] == '/')
        return text_format("%s/cordon", base);
    return home[0] == '/' ? text_format("%s/%s/cordon", home, under_home) : NULL;
}

char *site_state_folder(void)
{
    return user_folder("XDG_STATE_HOME", ".local/state");
}

/* An installation names its JDK by a link, since a package is built on one machine and used on another. */
static char *own_jdk(const char *programs)
{
    char target[PATH_MAX] = "";
    char *link = path_absolute(programs, "jdk");
    bool is_linked = readlink(link, target, sizeof target - 1) > 0;
    free(link);
    return path_absolute(programs, is_linked ? target : jdk_found_by_build);
}

Status site_find(Site *site, Problem *problem)
{
    *site = (Site){.working_directory = getcwd(NULL, 0)};
    if (!site->working_directory)
        return FAIL(problem, STATUS_SYSTEM, "cannot find the working directory: %m");
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot read /proc/self/exe: %m; Cordon needs /proc to be mounted");
    site->programs = path_parent(self);
    char *jdk = own_jdk(site->programs);
    site->java_home = directory_from(site, "CORDON_JDK", jdk);
    site->temporary = directory_from(site, "TMPDIR", "/tmp");
    site->images = path_absolute(site->programs, "images");
    site->cache = user_folder("XDG_CACHE_HOME", ".cache");
    site->has_own_jdk = text_equal(site->java_home, jdk);
    free(jdk);
    return STATUS_OK;
}

void site_free(Site *site)
{
    free(site->working_directory);
    free(site->programs);
    free(site->java_home);
    free(site->temporary);
    free(site->images);
    free(site->cache);
}

Status site_check_jdk(const Site *site, char *version, size_t capacity, Problem *problem)
{
    static const char key[] = "JAVA_VERSION=\"";
    char *path = path_absolute(site->java_home, "release");
    Buffer release = {0};
    Status status = input_read(path, &release, problem);
    buffer_append_string(&release, "");
    const char *found = strstr((char *)release.bytes, key);
    const char *value = found ? found + strlen(key) : "unknown";
    snprintf(version, capacity, "%.*s", (int)strcspn(value, "\""), value);
    buffer_free(&release);
    free(path);
    if (status != STATUS_OK)
        return FAIL(problem, status, "%s; set CORDON_JDK to the home of a JDK 25", problem->text);
    if (!text_equal(version, "25") && !text_after(version, "25."))
        return FAIL(problem, STATUS_UNSUPPORTED, "%s is Java %s; set CORDON_JDK to the home of a JDK 25",
                    site->java_home, version);
    return STATUS_OK;
}

/* The last entry of a name wins. One that is passed on, but is not set here, is dropped. */
static void settle_variables(StringList *variables)
{
    StringList settled = {0};
    for (size_t index = 0; index < variables->count; index++) {
        const char *entry = variables->items[index];
        size_t length = strcspn(entry, "=");
        bool overridden = false;
        for (size_t later = index + 1; later < variables->count; later++)
            overridden |=
                strcspn(variables->items[later], "=") == length && strncmp(entry, variables->items[later], length) == 0;
        const char *value = entry[length] ? entry + length + 1 : getenv(entry);
        if (value && !overridden)
            string_list_adopt(&settled, text_format("%.*s=%s", (int)length, entry, value));
    }
    string_list_free(variables);
    *variables = settled;
}

void site_complete_job(const Site *site, Job *job)
{
    Limits *limits = &job->policy.limits;
    text_replace(&job->working_directory, text_copy(site->working_directory));
    text_replace(&job->java_home, text_copy(site->java_home));
    text_replace(&job->temporary_directory, scratch_name(site->temporary));
    settle_variables(&job->policy.env);
    if (limits->memory == LIMIT_NONE)
        limits->memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    cpu_set_t cores;
    if (limits->cpus == LIMIT_NONE)
        limits->cpus = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
}

void site_hide_state(const Site *site, Grants *grants)
{
    char *state = site_state_folder();
    const char *const folders[] = {state, site->cache, site->images};
    for (size_t index = 0; index < COUNT_OF(folders); index++)
        if (folders[index])
            grants_add(grants, REACH_HIDDEN, folders[index]);
    free(state);
}

/* supervisor/cli/site.h: where things are on this machine, by the environment or else by default. */
#ifndef CORDON_SUPERVISOR_CLI_SITE_H
#define CORDON_SUPERVISOR_CLI_SITE_H

#include "policy/job.h"
#include "supervisor/files/grants.h"

/* Every path is absolute. */
typedef struct {
    char *working_directory;
    char *programs;   /* The folder of this executable. */
    char *java_home;  /* CORDON_JDK, or the link `jdk` beside the programs, or the JDK that the build found. */
    char *temporary;  /* TMPDIR, or /tmp. */
    char *images;     /* The build's images, beside the programs. */
    char *cache;      /* Cordon's folder in the user's cache, or NULL if there is no home. It may not exist. */
    bool has_own_jdk; /* `java_home` is what it would be without CORDON_JDK. */
} Site;

/* The caller frees `site` whatever the result. */
MUST_CHECK Status site_find(Site *site, Problem *problem);
void site_free(Site *site);

/* The service's default state folder, or NULL if there is no home. The caller frees it. */
char *site_state_folder(void);

/* Checks that `java_home` is a JDK 25, and gives its version. */
MUST_CHECK Status site_check_jdk(const Site *site, char *version, size_t capacity, Problem *problem);

/* Completes a job whose policy is complete: its directories, a new temporary one among them; the values of variables
 * that are passed on; and what this machine has, for memory and cores without a limit. */
void site_complete_job(const Site *site, Job *job);

/* Hides Cordon's own folders of state, cache and images. */
void site_hide_state(const Site *site, Grants *grants);

#endif

/* cordon doctor: checks what a run needs of this machine, and says how to mend what is missing. */
#include "policy/kernel.h"
#include "shared/path.h"
#include "supervisor/cli/commands.h"
#include "supervisor/cli/console.h"
#include "supervisor/files/scratch.h"
#include "supervisor/images/library.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Each check describes what it found, good or bad. */

static Status check_kernel(const Site *site, Problem *finding)
{
    (void)site;
    /* With these arguments each call fails at once, and only a missing or filtered one fails with ENOSYS or EPERM. */
    static const struct {
        const char *name;
        long number;
    } calls[] = {{"memfd_create", SYS_memfd_create},
                 {"pidfd_open", SYS_pidfd_open},
                 {"openat2", SYS_openat2},
                 {"faccessat2", SYS_faccessat2},
                 {"close_range", SYS_close_range}};
    struct utsname system;
    CHECK(uname(&system) == 0);
    for (size_t index = 0; index < COUNT_OF(calls); index++)
        if (syscall(calls[index].number, -1L, 0L, -1L, 0L) < 0 && (errno == ENOSYS || errno == EPERM))
            return FAIL(finding, STATUS_SYSTEM,
                        "Linux %s refuses %s; use Linux 5.9 or later, and allow the call in any "
                        "container's seccomp profile",
                        system.release, calls[index].name);
    return FAIL(finding, STATUS_OK, "Linux %s", system.release);
}

static Status check_seccomp(const Site *site, Problem *finding)
{
    (void)site;
    uint32_t action = SECCOMP_RET_KILL_PROCESS;
    if (syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &action) != 0)
        return FAIL(finding, STATUS_SYSTEM, "%m; use a kernel that was built with CONFIG_SECCOMP_FILTER");
    return FAIL(finding, STATUS_OK, "filters are available");
}

static Status check_landlock(const Site *site, Problem *finding)
{
    (void)site;
    int version = landlock_version();
    if (version < 2)
        return FAIL(finding, STATUS_UNSUPPORTED,
                    "%s, so only its own checks hold the file broker to the grants; use Linux 5.19 or later, with "
                    "'landlock' in the lsm= boot option",
                    version == 0 ? "absent" : "version 1");
    return FAIL(finding, STATUS_OK, "version %d", version);
}

static Status check_jdk(const Site *site, Problem *finding)
{
    char version[32];
    TRY(site_check_jdk(site, version, sizeof version, finding));
    return FAIL(finding, STATUS_OK, "%s at %s", version, site->java_home);
}

static Status check_programs(const Site *site, Problem *finding)
{
    static const char *const names[] = {"cordon-worker", "cordon-network"};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        char *path = path_absolute(site->programs, names[index]);
        bool runs = access(path, X_OK) == 0;
        problem_describe(finding, "%s: %m; run 'make', and keep the programs in one folder", path);
        free(path);
        if (!runs)
            return STATUS_SYSTEM;
    }
    return FAIL(finding, STATUS_OK, "in %s", site->programs);
}

static Status check_scratch(const Site *site, Problem *finding)
{
    char *path = scratch_name(site->temporary);
    int directory;
    Status status = scratch_create(path, &directory, finding);
    if (status == STATUS_OK) {
        scratch_remove(path, directory);
        problem_describe(finding, "in %s", site->temporary);
    }
    free(path);
    return status;
}

/* A class that does not exist takes a worker through confinement, the class library's start and the file broker. */
static Status check_worker(const Site *site, Problem *finding)
{
    Job job = job_default();
    site_complete_job(site, &job);
    text_replace(&job.main, text_copy("Absent"));
    text_replace(&job.class_path, text_copy(job.temporary_directory));
    Worker *worker = worker_start(&(WorkerPlan){site->programs, &job, .grants = &(Grants){0}});
    while (!worker_outcome(worker)) {
        struct pollfd set[WORKER_POLL_COUNT];
        poll(set, WORKER_POLL_COUNT, worker_poll_set(worker, set));
        worker_step(worker, set);
    }
    const Outcome *outcome = worker_outcome(worker);
    Status status = outcome->verdict == VERDICT_REJECTED
                        ? FAIL(finding, STATUS_OK, "confines itself and starts the class library")
                        : FAIL(finding, STATUS_SYSTEM, "%s: %s", verdict_name(outcome->verdict), outcome->message);
    worker_free(worker);
    job_free(&job);
    return status;
}

static Status check_images(const Site *site, Problem *finding)
{
    Image image;
    if (library_image_open(site, IMAGE_BOOT, &image, finding) != STATUS_OK)
        return FAIL(finding, STATUS_NOT_FOUND, "programs start slowly without one: %s", finding->text);
    image_close(&image);
    return FAIL(finding, STATUS_OK, "the boot image fits this build, JDK and processor");
}

int command_doctor(const Site *site, int count, char **words)
{
    static const struct {
        const char *name;
        Status (*check)(const Site *site, Problem *finding);
        bool optional;
    } checks[] = {
        {"kernel", check_kernel, false}, {"seccomp", check_seccomp, false},   {"Landlock", check_landlock, true},
        {"JDK", check_jdk, false},       {"programs", check_programs, false}, {"scratch", check_scratch, false},
        {"worker", check_worker, false}, {"images", check_images, true},
    };
    if (count == 1 && text_equal(words[0], "--help")) {
        puts("usage: cordon doctor");
        return 0;
    }
    if (count > 0) {
        fprintf(stderr, "cordon: doctor takes no arguments, but got '%s'\n", words[0]);
        return EXIT_INTERNAL;
    }
    bool healthy = true;
    for (size_t index = 0; index < COUNT_OF(checks); index++) {
        Problem finding;
        bool passed = checks[index].check(site, &finding) == STATUS_OK;
        printf("%-7s  %-8s  %s\n",
               passed                   ? "ok"
               : checks[index].optional ? "warning"
                                        : "FAILED",
               checks[index].name, finding.text);
        healthy &= passed || checks[index].optional;
    }
    return healthy ? 0 : 1;
}

/* From exec to a confined process that has its job. The supervisor has set the resource limits already. */
#include "policy/kernel.h"
#include "shared/image_file.h"
#include "worker/host/cores.h"
#include "worker/host/state.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

HostState host_state;

#ifdef CORDON_SANITIZE
/* The leak checker stops the process with ptrace, which the wall does not allow. */
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}
#endif

static void map_channel(void)
{
    host_state.channel = mmap(NULL, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, DESCRIPTOR_CHANNEL, 0);
    if (host_state.channel == MAP_FAILED) {
        fputs("cordon-worker is started by 'cordon run', not by hand\n", stderr);
        _exit(EXIT_INTERNAL);
    }
    host_state.rings = channel_rings(host_state.channel);
    close(DESCRIPTOR_CHANNEL);
}

static Status map_code_view(uintptr_t address, int protection, Problem *problem)
{
    int flags = MAP_SHARED | MAP_FIXED_NOREPLACE | MAP_NORESERVE;
    if (mmap((void *)address, host_state.code_size, protection, flags, DESCRIPTOR_CODE, 0) != (void *)address)
        return FAIL(problem, STATUS_SYSTEM, "cannot map the memory for compiled code: %m");
    return STATUS_OK;
}

/* perf reads its map only for anonymous memory, and hears of a mapping that is made but not of one that is moved. */
static Status hide_code_file_from_perf(Problem *problem)
{
    size_t size = host_state.code_size;
    void *view = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_NORESERVE, DESCRIPTOR_CODE, 0);
    void *place = mmap((void *)HOST_CODE_EXECUTABLE, size, PROT_READ | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (view == MAP_FAILED || place == MAP_FAILED ||
        mremap(view, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, place) == MAP_FAILED)
        return FAIL(problem, STATUS_SYSTEM, "cannot map the memory for compiled code: %m");
    return STATUS_OK;
}

static Status map_code_part(int file, uint64_t start, uint64_t size, Problem *problem)
{
    bool is_copied = host_state.channel->names_code;
    if (size == 0 || (!is_copied && mmap((void *)(HOST_CODE_EXECUTABLE + start), size, PROT_READ | PROT_EXEC,
                                         MAP_PRIVATE | MAP_FIXED, file, IMAGE_CODE_OFFSET) != MAP_FAILED))
        return STATUS_OK;
    /* EPERM comes from a file system that is mounted noexec. */
    if ((is_copied || errno == EPERM) &&
        pread(file, (void *)(HOST_CODE_WRITABLE + start), size, IMAGE_CODE_OFFSET) == (ssize_t)size)
        return STATUS_OK;
    return FAIL(problem, STATUS_SYSTEM, "cannot map the compiled code of the image: %m");
}

/* This comes before confinement, which refuses new executable pages; so it reads two numbers of the image, no more. */
static Status map_image_code(Problem *problem)
{
    struct {
        uint64_t size;
        uint64_t borrowed;
    } code;
    host_state.has_image = pread(DESCRIPTOR_IMAGE, &code, sizeof code, IMAGE_DIRECTORY_OFFSET) == sizeof code;
    if (!host_state.has_image)
        return STATUS_OK;
    if (code.size > host_state.code_size || code.borrowed > code.size)
        return FAIL(problem, STATUS_MALFORMED, "the image has more compiled code than a worker can hold");
    host_state.image_code_size = code.size;
    TRY(map_code_part(DESCRIPTOR_BASE_IMAGE, 0, code.borrowed, problem));
    return map_code_part(DESCRIPTOR_IMAGE, code.borrowed, code.size - code.borrowed, problem);
}

static Status map_code(Problem *problem)
{
    host_state.code_size = (size_t)lseek(DESCRIPTOR_CODE, 0, SEEK_END);
    TRY(host_state.channel->names_code ? hide_code_file_from_perf(problem)
                                       : map_code_view(HOST_CODE_EXECUTABLE, PROT_READ | PROT_EXEC, problem));
    TRY(map_code_view(HOST_CODE_WRITABLE, PROT_READ | PROT_WRITE, problem));
    close(DESCRIPTOR_CODE);
    return map_image_code(problem);
}

static Status confine(Problem *problem)
{
    TRY(kernel_drop_privileges(false, problem));
    host_state.resets = host_state.channel->resets;
    if (host_state.resets)
        host_open_own_maps();
#ifndef CORDON_SANITIZE /* The sanitizers read the program's own files to explain what they find. */
    Landlock landlock;
    TRY(landlock_begin(&landlock, problem));
    TRY(landlock_enforce(&landlock, problem));
#endif
    /* Each thread has its own privileges and Landlock domain, which those that start here inherit. */
    TRY(cores_start(host_state.channel->cpus, problem));
    if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &worker_filter) != 0)
        return FAIL(problem, STATUS_SYSTEM, "the kernel refuses a seccomp filter (%m); see 'cordon doctor'");
    return STATUS_OK;
}

const Job *host_start(void)
{
    Problem problem;
    bool has_new_image = fcntl(DESCRIPTOR_NEW_IMAGE, F_GETFD) >= 0; /* Before anything can take that number. */
    map_channel();
    host_install_crash_handlers();
    if (map_code(&problem) != STATUS_OK || confine(&problem) != STATUS_OK)
        host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, problem.text);
    host_receive_job();
    host_state.has_base_image = host_state.job.form == LAUNCH_FUNCTION && fcntl(DESCRIPTOR_BASE_IMAGE, F_GETFD) >= 0;
    host_state.makes_image = host_state.job.form == LAUNCH_FUNCTION && has_new_image;
    return &host_state.job;
}

const Job *host_job(void)
{
    return &host_state.job;
}

int host_jimage_descriptor(void)
{
    return DESCRIPTOR_JIMAGE;
}

int host_library_descriptor(size_t index)
{
    return DESCRIPTOR_COUNT + (int)index;
}

size_t host_code_size(void)
{
    return host_state.code_size;
}

size_t host_image_code_size(void)
{
    return host_state.image_code_size;
}

int host_image_descriptor(void)
{
    return host_state.has_image ? DESCRIPTOR_IMAGE : -1;
}

int host_base_image_descriptor(void)
{
    return host_state.has_base_image ? DESCRIPTOR_BASE_IMAGE : -1;
}

int host_new_image_descriptor(void)
{
    return DESCRIPTOR_NEW_IMAGE;
}

bool host_makes_image(void)
{
    return host_state.makes_image;
}

bool host_resets(void)
{
    return host_state.resets;
}

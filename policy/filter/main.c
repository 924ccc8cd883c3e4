/* Run by the build: compiles policy/syscalls.def with libseccomp, and prints the program as C. With --jni it is
 * the wider one, for a worker that loads libraries. */
#include "policy/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#define IS(argument, value)               \
    {                                     \
        argument, SCMP_CMP_EQ, (value), 0 \
    }
#define AT_MOST(argument, value)          \
    {                                     \
        argument, SCMP_CMP_LE, (value), 0 \
    }
#define ONLY_BITS(argument, optional, required)                         \
    {                                                                   \
        argument, SCMP_CMP_MASKED_EQ, ~(uint64_t)(optional), (required) \
    }

#define GROUP(capability, reason)
#define ALLOW(call) CHECK(seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(call), 0) == 0);
#define FAIL_WITH(call, error) CHECK(seccomp_rule_add(filter, SCMP_ACT_ERRNO(error), SCMP_SYS(call), 0) == 0);
#define ALLOW_IF(call, ...)                                                                                 \
    {                                                                                                       \
        const struct scmp_arg_cmp tests[] = {__VA_ARGS__};                                                  \
        CHECK(seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, SCMP_SYS(call), COUNT_OF(tests), tests) == 0); \
    }

static void add_rules(scmp_filter_ctx filter)
{
#include "policy/syscalls.def"
#ifdef CORDON_SANITIZE
    /* The sanitizers manage shadow memory, and read the program's own files to explain what they find. */
    const int wider[] = {
        SCMP_SYS(mmap), SCMP_SYS(mprotect),   SCMP_SYS(madvise),          SCMP_SYS(open),  SCMP_SYS(openat),
        SCMP_SYS(stat), SCMP_SYS(newfstatat), SCMP_SYS(readlink),         SCMP_SYS(ioctl), SCMP_SYS(prlimit64),
        SCMP_SYS(pipe), SCMP_SYS(futex),      SCMP_SYS(sched_getaffinity)};
    for (size_t index = 0; index < COUNT_OF(wider); index++)
        CHECK(seccomp_rule_add(filter, SCMP_ACT_ALLOW, wider[index], 0) == 0);
#endif
}

/* What the dynamic linker needs to map a library. No page becomes writable and executable, nor executable later. */
static void add_library_rules(scmp_filter_ctx filter)
{
    ALLOW_IF(mmap, ONLY_BITS(2, PROT_READ | PROT_EXEC, 0), ONLY_BITS(3, MAP_FIXED | MAP_DENYWRITE, MAP_PRIVATE))
    ALLOW_IF(mmap, ONLY_BITS(2, PROT_READ | PROT_WRITE, 0),
             ONLY_BITS(3, MAP_FIXED | MAP_DENYWRITE | MAP_ANONYMOUS, MAP_PRIVATE))
    ALLOW_IF(mprotect, ONLY_BITS(2, PROT_READ | PROT_WRITE, 0))
}

int main(int count, char **words)
{
    /* A trap, unlike a kill, lets the worker say which call it was. The call is not made either way. */
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_TRAP);
    CHECK(filter != NULL);
    CHECK(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) == 0);
    /* The kernel runs the program for every call number when it loads it; a tree makes that quick. */
    CHECK(seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2) == 0);
    add_rules(filter);
    if (count > 1 && strcmp(words[1], "--jni") == 0)
        add_library_rules(filter);

    FILE *program = tmpfile();
    CHECK(program != NULL && seccomp_export_bpf(filter, fileno(program)) == 0);
    CHECK(fseek(program, 0, SEEK_SET) == 0);
    puts("#include \"policy/kernel.h\"\nstatic struct sock_filter steps[] = {");
    for (struct sock_filter step; fread(&step, sizeof step, 1, program) == 1;)
        printf("    {%#x, %u, %u, %#x},\n", step.code, step.jt, step.jf, step.k);
    puts("};\nconst struct sock_fprog worker_filter = {COUNT_OF(steps), steps};");
    fclose(program);
    seccomp_release(filter);
    return fflush(stdout) != 0;
}

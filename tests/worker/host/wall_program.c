/* A worker without a VM, as if a guest ran machine code: it does with system calls and the host's interface whatever
 * its job's words say. `cordon run ACTION WORD...` starts it when it stands in for cordon-worker. */
#include "worker/host/state.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define SAY(...) host_printf(HOST_STDOUT, __VA_ARGS__)

static long number(const char *text)
{
    return strtol(text, NULL, 0);
}

static void say_result(long result)
{
    if (result >= 0)
        SAY("ok\n");
    else
        SAY("%s\n", result == -HOST_DENIED ? host_error_text(HOST_DENIED) : strerrorname_np((int)-result));
}

static void wait_for(int descriptor, short events)
{
    poll(&(struct pollfd){.fd = descriptor, .events = events}, 1, -1);
}

static _Noreturn void do_sleep(char **words)
{
    for (;;)
        poll(NULL, 0, -1);
}

/* ---- System calls. A word is a number, or else a string passed by its address. ---- */

static void do_syscall(char **words)
{
    long arguments[7] = {0};
    for (size_t index = 0; words[index] && index < COUNT_OF(arguments); index++)
        arguments[index] = strchr("-0123456789", words[index][0]) ? number(words[index]) : (long)words[index];
    long result =
        syscall(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5], arguments[6]);
    say_result(result < 0 ? -errno : result);
}

static void do_old_abi(char **words)
{
    enum { GETPID_32 = 20 };
    long result;
    __asm__ volatile("int $0x80" : "=a"(result) : "a"(GETPID_32) : "r8", "r9", "r10", "r11", "memory");
    say_result(result);
}

static void do_descriptors(char **words)
{
    for (int descriptor = 0; descriptor < 1024; descriptor++) {
        struct stat status;
        if (host_fstat(descriptor, &status) == 0)
            SAY("%s", S_ISFIFO(status.st_mode)   ? "p"
                      : S_ISSOCK(status.st_mode) ? "s"
                      : S_ISREG(status.st_mode)  ? "f"
                                                 : "?");
    }
    SAY(" %zu\n", (size_t)(environ[0] != NULL));
}

static void do_fault(char **words)
{
    *(volatile char *)HOST_CODE_EXECUTABLE = 0;
}

static void do_run_code(char **words)
{
    static const uint8_t return_42[] = {0xb8, 42, 0, 0, 0, 0xc3};
    memcpy((void *)HOST_CODE_WRITABLE, return_42, sizeof return_42);
    SAY("%d\n", ((int (*)(void))HOST_CODE_EXECUTABLE)());
}

/* ---- Limits ---- */

static void do_spin(char **words)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (volatile unsigned count = 0;; count++)
        ;
}

/* Prints how many mebibytes the kernel let it have. */
static void do_map(char **words)
{
    size_t count = 0;
    for (char *block;
         (block = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) != MAP_FAILED; count++)
        memset(block, 1, MIB / 2);
    SAY("%zu\n", count);
}

static void do_hold(char **words)
{
    size_t size = (size_t)number(words[0]) * MIB;
    char *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    CHECK(block != MAP_FAILED && munmap(block, size) == 0);
}

/* Code pages, dropped from its resident set once written, and then its stack. Neither counts as data. */
static void do_hoard(char **words)
{
    for (size_t offset = 0; offset + MIB <= host_code_size(); offset += MIB) {
        memset((char *)HOST_CODE_WRITABLE + offset, 1, MIB);
        madvise((char *)HOST_CODE_WRITABLE + offset, MIB, MADV_DONTNEED);
    }
    volatile char stack[12 * MIB];
    for (size_t offset = sizeof stack; offset > 0; offset -= 4 * KIB)
        stack[offset - 1] = 1;
    do_sleep(words);
}

/* Reads zero pages far apart, which costs only page tables. */
static void do_page_tables(char **words)
{
    size_t size = 15 * GIB;
    volatile char *space = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(space != MAP_FAILED);
    madvise((void *)space, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += 2 * MIB)
        (void)space[offset];
    do_sleep(words);
}

/* fill FOLDER FILES KIBIBYTES: opens all the files first, and tells the host nothing of what it writes. */
static void do_fill(char **words)
{
    static char block[KIB];
    int files[64];
    long count = MIN(number(words[1]), (long)COUNT_OF(files));
    for (long index = 0; index < count; index++) {
        char *path = text_format("%s/%ld", words[0], index);
        files[index] = host_open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
        free(path);
    }
    close(host_file_pipes()->requests);
    close(DESCRIPTOR_FILE_BROKER);
    for (long index = 0; index < count; index++)
        for (long written = 0; written < number(words[2]); written++)
            CHECK(write(files[index], block, sizeof block) > 0);
    SAY("filled\n");
    do_sleep(words);
}

/* linger FOLDER COUNT unlink|rename|close [MEBIBYTES]: holds that memory for a moment. Then it makes files of 4 MiB,
 * opens each for reading, and takes its name away. */
static void do_linger(char **words)
{
    if (words[3])
        do_hold(words + 3);
    char *path = text_format("%s/lingering", words[0]);
    char *other = text_format("%s/other", words[0]);
    for (long index = 0; index < number(words[1]); index++) {
        int writer = host_open(path, O_WRONLY | O_CREAT, 0600);
        int reader = host_open(path, O_RDONLY, 0);
        CHECK(ftruncate(writer, 4 * MIB) == 0 && close(writer) == 0 && reader >= 0);
        host_files_in_ram();
        if (text_equal(words[2], "rename"))
            CHECK(close(host_open(other, O_WRONLY | O_CREAT, 0600)) == 0 && host_rename(other, path) == 0);
        else
            CHECK(host_unlink(path) == 0);
        if (text_equal(words[2], "close"))
            close(reader);
    }
    SAY("%s\n", units_format(UNIT_BYTES, align_down(host_files_in_ram(), MIB)).text);
}

/* litter FOLDER COUNT keep|remove: makes files of one byte. */
static void do_litter(char **words)
{
    for (long index = 0; index < number(words[1]); index++) {
        char *path = text_format("%s/small-%ld", words[0], index);
        int file = host_open(path, O_WRONLY | O_CREAT, 0600);
        CHECK(write(file, "", 1) == 1 && close(file) == 0 && (text_equal(words[2], "keep") || host_unlink(path) == 0));
        free(path);
    }
    poll(NULL, 0, 100);
}

static void do_open_many(char **words)
{
    int count = 0;
    int result;
    while ((result = host_open(words[0], O_RDONLY, 0)) >= 0)
        count++;
    SAY("%d %s\n", count, strerrorname_np(-result));
}

/* ---- Streams and endings ---- */

static void do_cat(char **words)
{
    char bytes[5000];
    for (ssize_t size; (size = host_input_read(bytes, sizeof bytes)) != 0;) {
        if (size < 0)
            wait_for(host_input_descriptor(), POLLIN);
        else
            host_write_all(HOST_STDOUT, bytes, (size_t)size);
    }
}

static void do_available(char **words)
{
    SAY("%zu\n", host_input_available());
}

static void do_count(char **words)
{
    for (long line = 1; line <= number(words[0]); line++)
        host_printf(words[1] && line % 2 == 0 ? HOST_STDERR : HOST_STDOUT, "%ld\n", line);
}

static void do_finish(char **words)
{
    host_finish((Verdict)number(words[0]), (int)number(words[1]), words[2], words[2] ? words[3] : NULL);
}

static void do_deny(char **words)
{
    SAY("%s\n", host_deny(capability_named(words[0]), words[1]));
}

static void say_list(const char *name, const StringList *list)
{
    for (size_t index = 0; index < list->count; index++)
        SAY("%s %s\n", name, list->items[index]);
}

static void do_job(char **words)
{
    const Job *job = host_job();
    SAY("class_path %s\nmemory %s\n", job->class_path, units_format(UNIT_BYTES, job->policy.limits.memory).text);
    say_list("property", &job->properties);
    say_list("assertion", &job->assertions);
    say_list("env", &job->policy.env);
    say_list("argument", &job->arguments);
}

/* ---- Files: `file VERB PATH [OTHER] + VERB ...`. TMP at the start of a path is the temporary directory. ---- */

static int read_file(const char *path)
{
    char text[64] = "";
    int descriptor = host_open(path, O_RDONLY, 0);
    if (descriptor >= 0 && read(descriptor, text, sizeof text - 1) > 0)
        SAY("%s ", text);
    return descriptor;
}

static int write_file(const char *path, const char *text)
{
    int descriptor = host_open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
    if (descriptor < 0)
        return descriptor;
    host_disk_charge(strlen(text));
    CHECK(write(descriptor, text, strlen(text)) == (ssize_t)strlen(text));
    return close(descriptor);
}

/* Nests folders deeper than any path could name, and locks each. */
static int nest(const char *root, long depth)
{
    char *top = text_format("%s/top", root);
    char *next = text_format("%s/next", root);
    char *inner = text_format("%s/next/inner-folder", root);
    int result = host_mkdir(top, 0700);
    for (long level = 0; result == 0 && level < depth; level++)
        result = host_mkdir(next, 0700) | host_rename(top, inner) | host_chmod(inner, 0) | host_rename(next, top);
    return result;
}

static int file_action(const char *verb, const char *path, const char *other)
{
    struct stat status;
    struct statvfs system;
    char text[PATH_MAX];
    const struct timespec times[2] = {{1, 0}, {1, 0}};
#define VERB(name, action)      \
    if (text_equal(verb, name)) \
        return (action);
    VERB("read", read_file(path))
    VERB("write", write_file(path, other))
    VERB("truncate", host_open(path, O_RDONLY | O_TRUNC, 0))
    VERB("list", host_open(path, O_RDONLY | O_DIRECTORY, 0))
    VERB("stat", host_stat(path, true, &status))
    VERB("lstat", host_stat(path, false, &status))
    VERB("access", host_access(path, F_OK))
    VERB("statvfs", host_statvfs(path, &system))
    VERB("realpath", host_realpath(path, text, sizeof text))
    VERB("readlink", host_readlink(path, text, sizeof text))
    VERB("mkdir", host_mkdir(path, 0755))
    VERB("unlink", host_unlink(path))
    VERB("rmdir", host_rmdir(path))
    VERB("remove", host_remove(path))
    VERB("rename", host_rename(path, other))
    VERB("link", host_link(path, other))
    VERB("symlink", host_symlink(other, path))
    VERB("chmod", host_chmod(path, 06777))
    VERB("utimes", host_utimes(path, true, times))
    VERB("nest", nest(path, number(other)))
    UNREACHABLE();
}

static char *with_temporary(const char *word)
{
    const char *rest = text_after(word, "TMP");
    return rest ? text_format("%s%s", host_job()->temporary_directory, rest) : text_copy(word);
}

static void do_file(char **words)
{
    while (*words) {
        bool has_other = words[2] && !text_equal(words[2], "+");
        char *path = with_temporary(words[1]);
        char *other = with_temporary(has_other ? words[2] : "");
        say_result(file_action(words[0], path, other));
        free(path);
        free(other);
        words += 2 + has_other;
        words += *words != NULL;
    }
}

/* ---- Network: `connect HOST PORT` prints what the server sends. ---- */

static int find_address(const char *host, struct in6_addr *address)
{
    *address = (struct in6_addr){.s6_addr = {[10] = 0xff, 0xff}};
    if (inet_pton(AF_INET, host, &address->s6_addr32[3]) == 1 || inet_pton(AF_INET6, host, address) == 1)
        return 0;
    int lookup = host_resolve_start(host);
    if (lookup < 0)
        return lookup;
    wait_for(lookup, POLLIN);
    return host_resolve_finish(lookup, address, 1);
}

static void do_connect(char **words)
{
    struct in6_addr address;
    char text[64] = "";
    int option = 1;
    int descriptor = host_socket();
    CHECK(setsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &option, sizeof option) == 0);
    int result = find_address(words[0], &address);
    if (result >= 0)
        result = host_connect(descriptor, &address, (uint16_t)number(words[1]));
    if (result >= 0) {
        wait_for(descriptor, POLLIN);
        result = read(descriptor, text, sizeof text - 1) < 0 ? -errno : 0;
        CHECK(getsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &option, &(socklen_t){sizeof option}) == 0 &&
              option == 1);
    }
    SAY("%s", text);
    say_result(result);
}

int main(void)
{
#define ACTION(name)     \
    {                    \
#name, do_##name \
    }
    static const struct {
        const char *name;
        void (*perform)(char **words);
    } actions[] = {
        ACTION(syscall), ACTION(old_abi), ACTION(descriptors), ACTION(fault), ACTION(run_code),    ACTION(spin),
        ACTION(sleep),   ACTION(map),     ACTION(hold),        ACTION(hoard), ACTION(page_tables), ACTION(fill),
        ACTION(litter),  ACTION(linger),  ACTION(open_many),   ACTION(cat),   ACTION(available),   ACTION(count),
        ACTION(finish),  ACTION(deny),    ACTION(job),         ACTION(file),  ACTION(connect),
    };
    const Job *job = host_start();
    StringList words = {0};
    string_list_add_all(&words, &job->arguments);
    string_list_adopt(&words, NULL);
    for (size_t index = 0; index < COUNT_OF(actions); index++) {
        if (text_equal(job->main, actions[index].name)) {
            actions[index].perform(words.items);
            host_finish(VERDICT_OK, 0, NULL, NULL);
        }
    }
    host_finish(VERDICT_REJECTED, 0, NULL, "no such action");
}

/* worker/host/host.h: the worker's confinement, and its only way to the outside. Call from one thread.
 *
 * After host_start, a system call that is not listed in policy/syscalls.def ends the run as a violation. In short, the
 * VM may use descriptors that it holds, but nothing that takes a path or an address; it may mmap without MAP_FIXED or
 * PROT_EXEC, but not mprotect. So keep away from libc's fopen, fstat, opendir, isatty, localtime, getpwuid and abort.
 * Private writable mappings, touched or not, may total `limits.memory` plus 4 MiB; beyond that mmap fails. */
#ifndef CORDON_WORKER_HOST_HOST_H
#define CORDON_WORKER_HOST_HOST_H

#include "policy/job.h"
#include "shared/function.h"
#include "shared/notes.h"
#include "shared/verdict.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/types.h>

/* ---- Start and finish ---- */

/* First call of main. Maps the queues and the code memory, installs a signal stack and the crash handler, confines the
 * process, and waits for the job. Ends the process if any of that fails. */
const Job *host_start(void);

/* The job that host_start returned. */
const Job *host_job(void);

/* $JAVA_HOME/lib/modules, open for reading. */
int host_jimage_descriptor(void);

/* The image that the supervisor handed over, or -1; and the file for a job that makes one. */
int host_image_descriptor(void);
int host_new_image_descriptor(void);
/* For a function: the image that both of those may borrow pages from, or -1. */
int host_base_image_descriptor(void);

/* Ends the run. `exit_code` counts for VERDICT_EXIT and VERDICT_EXCEPTION; VERDICT_EXIT with 0 is VERDICT_OK. Either
 * text may be NULL. With `exception_class` (java.io.IOException), `message` is that exception's. The supervisor puts
 * one line on stderr for a limit, an internal error or a crash; for any other verdict the VM has printed what `java`
 * would. Safe in a signal handler. */
_Noreturn void host_finish(Verdict verdict, int exit_code, const char *exception_class, const char *message);

/* The handler that host_start installs for SIGSEGV, SIGBUS, SIGFPE, SIGILL and SIGTRAP, with SA_ONSTACK. It ends the
 * run as a crash with the signal, program counter and C call chain. A handler of the VM's calls it for a fault that it
 * cannot explain. SIGSYS belongs to the host, and SIGPIPE is ignored. */
_Noreturn void host_crash(int signal_number, siginfo_t *info, void *context);

/* ---- JNI libraries ---- */

/* The sealed copy of the policy's library with that index. */
int host_library_descriptor(size_t index);

/* Both are called in signal handlers. */
typedef struct {
    /* Names the library's code that is running, or gives NULL if it is the VM's. */
    const char *(*culprit)(void);
    /* Stands in for a system call of a library that the wall has stopped, or returns false. `*result` is the kernel's.
     */
    bool (*answer_system_call)(long number, const long arguments[6], long *result);
} HostLibraryHooks;

void host_set_library_hooks(HostLibraryHooks hooks);

/* ---- Code memory: one memfd, mapped twice. Pages cost nothing until touched; MADV_REMOVE gives them back. ---- */

#define HOST_CODE_EXECUTABLE ((uintptr_t)0x200040000000)
#define HOST_CODE_WRITABLE ((uintptr_t)0x210000000000)

/* The size of each view: the memory limit, up to JOB_CODE_MAX_SIZE. */
size_t host_code_size(void);
/* So much of the executable view shows the image's code instead, and cannot be written. */
size_t host_image_code_size(void);

/* ---- Standard streams ---- */

typedef enum { HOST_STDOUT = 1, HOST_STDERR = 2 } HostStream;

/* Queues as much as fits and returns that count; or -EAGAIN if nothing fits, or -EPIPE if nobody reads any more. */
ssize_t host_output_write(HostStream stream, const void *bytes, size_t size);

/* Returns a count, 0 at the end of the input, or -EAGAIN after asking the supervisor for more. */
ssize_t host_input_read(void *bytes, size_t capacity);

/* How many bytes can be read without waiting for whoever writes them, those still with the supervisor included. */
size_t host_input_available(void);

/* After -EAGAIN, wait until this descriptor polls readable (POLLIN in both cases), then call again. Never read it. */
int host_output_descriptor(void);
int host_input_descriptor(void);

/* For the VM's own log lines, in order with the guest's output. Both block until all is queued. */
void host_write_all(HostStream stream, const void *bytes, size_t size);
PRINTF_LIKE(2, 3) void host_printf(HostStream stream, const char *format, ...);

/* ---- Functions: see shared/function.h ---- */

/* Blocks the whole process until a command comes. Its payload must be read before an event is sent; with NULL it is
 * dropped. host_command gives the latest command again. */
const Command *host_command_await(void);
const Command *host_command(void);
void host_command_read(void *payload);

/* An event is the parts since the last one. Both block until all is queued. */
void host_event_add(const void *bytes, size_t size);
void host_event_send(EventKind kind);

/* Whether a reset is to follow every call, and whether there is a file for COMMAND_CAPTURE or COMMAND_IMPROVE. */
bool host_resets(void);
bool host_makes_image(void);

typedef struct {
    uintptr_t start;
    uintptr_t end;
    bool is_private_data; /* Readable, writable and not shared. */
    bool is_anonymous;
} HostMapping;

/* For a worker that resets. Both go by ascending address, and return false if the kernel would not tell. The first
 * works only once. A page is the worker's own unless it is absent or a file's. */
bool host_visit_mappings(void (*visit)(const HostMapping *mapping));
bool host_visit_own_pages(uintptr_t start, uintptr_t end, void (*visit)(uintptr_t address, void *context),
                          void *context);

/* Makes `path`, the private folder of the worker that made the image, another name for this worker's, and the one that
 * results have. It is borrowed. Returns false unless the two folders have the same parent. */
bool host_alias_scratch(const char *path);

/* Counts the requests that may have changed a file or folder. */
uint64_t host_file_changes(void);

/* Makes the whole disk limit available again. Returns false once the worker has been charged more than that in all,
 * since the file broker would not let it have as much again. */
bool host_disk_renew(void);

/* Whether a descriptor from host_resolve_start is open. */
bool host_is_resolving(void);

/* ---- Diagnostics: see shared/notes.h ---- */

/* Call once SIGALRM has a handler. host_take_wishes gives the WISH_ bits that were set since its last call. */
void host_accept_wishes(void);
uint32_t host_take_wishes(void);

/* A note that does not fit is dropped, and a long text is cut. */
void host_note(Note note, const char *text);
void host_notes_clear(void);
size_t host_notes_room(void);

/* The payloads of MESSAGE_SAMPLE, which is dropped if the ring is full, and of MESSAGE_HEAP_DUMP, which waits. */
void host_send_sample(const void *bytes, size_t size);
void host_send_heap_dump(const void *bytes, size_t size);
/* For the perf map. Waits, and cuts a long name. */
void host_send_code_name(uintptr_t address, size_t size, const char *name);

/* ---- Refusals ---- */

/* Below, a negative result is an errno value, negated. This one means that the policy refused: it is on record
 * already, and Java should see EACCES with the words of host_error_text. */
#define HOST_DENIED POLICY_DENIED

/* strerror, or for HOST_DENIED the words of the latest refusal. Takes either sign. Valid until the next host call. */
const char *host_error_text(int error);

/* Records a refusal by the VM for the report, and returns its message, which names the flag that would grant it. For a
 * native, `target` is like java.lang.ProcessImpl.forkAndExec. Valid until the next host call. */
const char *host_deny(Capability capability, const char *target);

/* ---- Files. Each call waits for the file broker, some microseconds, and is otherwise like its system call. ---- */

/* The main class has been found. From here on, every question about a file goes to the broker. */
void host_end_launch(void);

/* Returns a descriptor. Opens regular files and pipes (non-blocking) but no device; and directories read-only,
 * which the caller lists with getdents64. Close it with close. */
int host_open(const char *path, int flags, mode_t mode);
int host_stat(const char *path, bool follow_links, struct stat *out);
int host_access(const char *path, int mode);
int host_statvfs(const char *path, struct statvfs *out);

/* Both end `out` with a NUL and return its length. host_realpath needs the file to exist. */
int host_realpath(const char *path, char *out, size_t capacity);
int host_readlink(const char *path, char *out, size_t capacity);

int host_mkdir(const char *path, mode_t mode);
int host_unlink(const char *path);
int host_rmdir(const char *path);
int host_remove(const char *path);
int host_rename(const char *from, const char *to);
int host_link(const char *existing, const char *path);
int host_symlink(const char *target, const char *path);

/* The kernel wall refuses fchmod and futimens, so keep the path of an open file for these. */
int host_chmod(const char *path, mode_t mode);
int host_utimes(const char *path, bool follow_links, const struct timespec times[2]);

/* fstat, which glibc would turn into a call that takes a path. No broker is involved. */
int host_fstat(int descriptor, struct stat *out);

/* Call before writing `size` bytes to a regular file, or making it that much longer with ftruncate or by writing past
 * its end. Ends the run as VERDICT_DISK_LIMIT if the limit would be passed. New files are charged by the host. */
void host_disk_charge(uint64_t size);

/* The bytes that the guest's files take on file systems in RAM. Asks the broker, unless it has never told of any. */
uint64_t host_files_in_ram(void);
/* Whether that counted a file that was removed, but still open or mapped. */
bool host_has_lingering_files(void);
/* From now on, calls `notify` whenever a file has been removed or replaced. */
void host_watch_removals(void (*notify)(void));

/* ---- Network. An IPv4 address is written in its mapped form, ::ffff:a.b.c.d. ---- */

/* Starts a lookup and returns a descriptor. When it polls readable, host_resolve_finish closes it and returns the
 * number of addresses, or -ENOENT for an unknown name, or -EAGAIN if the name server failed. */
int host_resolve_start(const char *name);
int host_resolve_finish(int descriptor, struct in6_addr *addresses, size_t capacity);

/* Returns a non-blocking TCP socket, not yet connected, on which options can be set. */
int host_socket(void);

/* Puts a non-blocking socket that is connecting to the address in the place of `descriptor`, from host_socket, with
 * its options. It is AF_INET for an IPv4 address and otherwise AF_INET6. On 0, wait for POLLOUT and read SO_ERROR. */
int host_connect(int descriptor, const struct in6_addr *address, uint16_t port);

#endif

#include "supervisor/cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

/* The standard descriptors are shared with other processes, so they cannot be made non-blocking. A timer breaks off a
 * call that another process holds up, and the limits are watched all the same. It runs only while there are such calls
 * to make, since it would wake the supervisor for nothing. */
enum { INTERRUPT_MICROSECONDS = 10000 };

enum { POLL_INPUT = WORKER_POLL_COUNT, POLL_OUTPUT, POLL_COUNT };

static volatile sig_atomic_t ending_signal;
static volatile sig_atomic_t wants_thread_dump;
static bool stderr_line_open;
static bool has_used_streams; /* Since the last wait. */

static void on_signal(int number)
{
    if (number == SIGQUIT)
        wants_thread_dump = true;
    else if (number != SIGALRM && number != SIGXFSZ)
        ending_signal = number;
}

void console_prepare(void)
{
    /* A closed standard descriptor would be taken by the first file opened, and get the guest's output. */
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            CHECK(open("/dev/null", O_RDWR) == descriptor);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

static void catch_signals(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = on_signal};
    for (size_t index = 0; index < COUNT_OF(endings); index++) {
        struct sigaction before;
        sigaction(endings[index], &action, &before);
        if (before.sa_handler == SIG_IGN) /* As under nohup. */
            sigaction(endings[index], &before, NULL);
    }
    sigaction(SIGXFSZ, &action, NULL); /* Under `ulimit -f`, a call that fails can be reported. */
    sigaction(SIGQUIT, &action, NULL); /* As in `java`, even where a shell has it ignored for a background job. */
    sigaction(SIGALRM, &action, NULL);
    sigaddset(&action.sa_mask, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
}

static void set_interrupts(bool wanted)
{
    static bool are_on;
    struct timeval interval = {.tv_usec = wanted ? INTERRUPT_MICROSECONDS : 0};
    if (wanted != are_on)
        setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, NULL);
    are_on = wanted;
}

static ssize_t write_briefly(int descriptor, Reader bytes)
{
    set_interrupts(true);
    has_used_streams = true;
    return write(descriptor, bytes.next, bytes.left);
}

static ssize_t read_briefly(void *bytes, size_t capacity)
{
    set_interrupts(true);
    has_used_streams = true;
    return read(STDIN_FILENO, bytes, capacity);
}

/* Returns the descriptor that is not taking output at the moment, or -1 if all is delivered. */
static int deliver_output(Worker *worker, Buffer *captured)
{
    MessageKind stream;
    Reader bytes;
    while (link_peek_output(worker_link(worker), &stream, &bytes)) {
        int descriptor = stream == MESSAGE_STDOUT ? STDOUT_FILENO : STDERR_FILENO;
        ssize_t written = (ssize_t)bytes.left;
        if (captured && stream == MESSAGE_STDOUT)
            buffer_append(captured, bytes.next, bytes.left);
        else
            written = write_briefly(descriptor, bytes);
        if (written < 0 && (errno == EINTR || errno == EAGAIN))
            return descriptor;
        if (written < 0)
            worker_close_stream(worker, stream);
        else if (written > 0 && stream == MESSAGE_STDERR)
            stderr_line_open = bytes.next[written - 1] != '\n';
        link_consume_output(worker_link(worker), written < 0 ? bytes.left : (size_t)written);
        if (written >= 0 && (size_t)written < bytes.left)
            return descriptor;
    }
    return -1;
}

/* Reads only what the guest asks for, so that a script's later commands get the input that it left. */
static void supply_input(Worker *worker, bool has_input)
{
    InputWish wish = worker_link(worker)->input_wish;
    uint8_t bytes[MESSAGE_MAX_SIZE];
    ssize_t size = 0;
    if (wish == INPUT_NOT_WANTED)
        return;
    if (has_input) {
        bool ready = poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
        size = ready ? read_briefly(bytes, sizeof bytes) : -1;
        if (!ready || (size < 0 && (errno == EINTR || errno == EAGAIN))) {
            if (wish == INPUT_WANTED_NOW)
                worker_supply_input(worker, MESSAGE_INPUT, reader_of(NULL, 0), 0);
            return;
        }
    }
    int waiting = 0;
    if (size > 0 && ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0)
        waiting = 0;
    worker_supply_input(worker, size > 0 ? MESSAGE_INPUT : MESSAGE_INPUT_END, reader_of(bytes, (size_t)MAX(size, 0)),
                        (uint64_t)MAX(waiting, 0));
}

static void supervise(Worker *worker, Buffer *captured)
{
    for (int blocked = -1; !worker_outcome(worker);) {
        struct pollfd set[POLL_COUNT];
        int timeout = worker_poll_set(worker, set);
        bool wants_input = worker_link(worker)->input_wish != INPUT_NOT_WANTED;
        set[POLL_INPUT] = (struct pollfd){.fd = wants_input ? STDIN_FILENO : -1, .events = POLLIN};
        set[POLL_OUTPUT] = (struct pollfd){.fd = blocked, .events = POLLOUT};
        set_interrupts(has_used_streams);
        has_used_streams = false;
        poll(set, POLL_COUNT, timeout);
        if (ending_signal)
            worker_stop(worker, VERDICT_INTERNAL_ERROR, "cordon was told to end by a signal");
        if (wants_thread_dump) {
            wants_thread_dump = false;
            worker_ask_for_thread_dump(worker);
        }
        worker_step(worker, set);
        if (blocked < 0 || set[POLL_OUTPUT].revents)
            blocked = deliver_output(worker, captured);
        supply_input(worker, captured == NULL);
    }
}

Outcome console_run(const WorkerPlan *plan, Buffer *captured)
{
    catch_signals();
    Worker *worker = worker_start(plan);
    supervise(worker, captured);
    for (int blocked; (blocked = deliver_output(worker, captured)) >= 0 && !ending_signal;)
        poll(&(struct pollfd){.fd = blocked, .events = POLLOUT}, 1, -1);
    set_interrupts(false);
    Outcome outcome = *worker_outcome(worker);
    *worker_outcome(worker) = (Outcome){0};
    worker_free(worker);
    return outcome;
}

int console_finish(const Outcome *outcome)
{
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
    if (outcome_is_stop(outcome))
        fprintf(stderr, "%scordon: %s: %s\n", stderr_line_open ? "\n" : "", verdict_name(outcome->verdict),
                outcome->message);
    return outcome_exit_status(outcome);
}

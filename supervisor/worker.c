#include "supervisor/worker.h"

#include "supervisor/brokers.h"
#include "supervisor/diagnose/notes.h"
#include "supervisor/launch.h"
#include "supervisor/process.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A worker is looked at this often when it is near a limit, and no less often than the next. */
#define WATCH_INTERVAL (10 * MILLISECOND)
#define LONGEST_WATCH_INTERVAL (50 * MILLISECOND)
/* In a millisecond. One core cannot have the kernel clear pages as fast as that. */
#define FASTEST_GROWTH (16 * MIB)
/* How long a worker has to reach a safepoint and note its threads, not counting its waits for a processor; and how long
 * with those. */
#define STACKS_GRACE (15 * MILLISECOND)
#define STACKS_PATIENCE (500 * MILLISECOND)
#define IDLE_WATCH_INTERVAL (2 * SECOND)

/* While output flows, the supervisor looks this often instead of having the worker ring for every line. */
enum { NAP_MILLISECONDS = 1 };

enum { POLL_EXIT, POLL_BELL, POLL_DIAGNOSTICS, POLL_NOTICES, POLL_BROKERS };
_Static_assert(POLL_BROKERS + BROKER_COUNT == WORKER_POLL_COUNT, "a slot for each descriptor");

struct Worker {
    WorkerPlan plan;
    Launched process;
    Link link;
    Brokers brokers;
    Limits limits; /* Of this period, like the next two. */
    uint64_t started;
    uint64_t cpu_before;
    uint64_t last_watch;
    uint64_t next_watch;
    uint64_t stacks_asked_at; /* Zero until it is asked for its last stacks. */
    uint64_t cpu_when_asked;
    bool is_runnable; /* When it was last measured. */
    uint64_t memory_held;
    bool is_idle;
    bool is_settled; /* It has been measured while idle. */
    uint64_t files_in_ram;
    bool output_flowing;
    bool decided; /* The supervisor has given the verdict, which the worker's own then cannot change. */
    bool ended;
    Outcome outcome;
};

static void decide(Worker *worker, Verdict verdict, const char *message)
{
    if (!worker->decided)
        outcome_set(&worker->outcome, verdict, "%s", message);
    worker->decided = true;
}

static void expect_protocol(Worker *worker, Status status)
{
    if (status == STATUS_PROTOCOL)
        decide(worker, VERDICT_VIOLATION, "the worker broke the queue protocol");
}

/* Adds the limit and its flag to the message of a verdict that is about one. */
static void explain_limit(Outcome *outcome, const Limits *limits)
{
    const struct {
        const char *what;
        const char *flag;
        Unit unit;
        uint64_t value;
    } rows[VERDICT_COUNT] = {
        [VERDICT_MEMORY_LIMIT] = {"memory", "--memory", UNIT_BYTES, limits->memory},
        [VERDICT_CPU_LIMIT] = {"CPU time", "--cpu-time", UNIT_TIME, limits->cpu_time},
        [VERDICT_WALL_LIMIT] = {"wall time", "--wall-time", UNIT_TIME, limits->wall_time},
        [VERDICT_OUTPUT_LIMIT] = {"output", "--output", UNIT_BYTES, limits->output},
        [VERDICT_DISK_LIMIT] = {"disk space", "--disk", UNIT_BYTES, limits->disk},
    };
    Verdict verdict = outcome->verdict;
    if (rows[verdict].what)
        outcome_set(outcome, verdict, "the program ran out of %s (%s %s)%s%s", rows[verdict].what, rows[verdict].flag,
                    units_format(rows[verdict].unit, rows[verdict].value).text, outcome->message[0] ? ": " : "",
                    outcome->message);
}

static void start_broker(Worker *worker, BrokerKind kind, short events)
{
    Problem problem;
    if (events & POLLHUP)
        descriptor_close(&worker->brokers.sockets[kind]);
    else if (brokers_start(&worker->brokers, kind, worker->plan.job, worker->plan.grants, worker->process.pid,
                           worker->plan.programs, &problem) != STATUS_OK)
        decide(worker, VERDICT_INTERNAL_ERROR, problem.text);
}

Worker *worker_start(const WorkerPlan *plan)
{
    Worker *worker = checked_allocate(sizeof *worker);
    worker->plan = *plan;
    worker->limits = plan->job->policy.limits;
    worker->brokers = brokers_none();
    worker->brokers.starts_afresh = plan->keeps_secrets;
    worker->link = (Link){.reply_bell = -1, .room_bell = -1};
    worker->started = monotonic_now();
    worker->next_watch = worker->started + MIN(WATCH_INTERVAL, worker->limits.wall_time);
    Problem problem;
    if (launch_worker(plan, &worker->process, &worker->link, worker->brokers.sockets, &problem) != STATUS_OK) {
        decide(worker, VERDICT_INTERNAL_ERROR, problem.text);
        worker->ended = true;
    } else if (plan->names_code && perf_map_open(&worker->link.perf_map, worker->process.pid, &problem) != STATUS_OK) {
        decide(worker, VERDICT_INTERNAL_ERROR, problem.text);
    } else if (plan->opens_files) {
        start_broker(worker, BROKER_FILES, 0);
    }
    worker->link.profile = plan->profile;
    worker->link.heap_dump = plan->heap_dump;
    return worker;
}

/* Rings for earlier wishes too, since an idle VM can miss a signal. Returns false if the worker takes none. */
static bool wish(const Worker *worker, uint32_t wishes)
{
    Channel *channel = worker->process.channel;
    if (!atomic_load(&channel->takes_wishes))
        return false;
    if ((atomic_fetch_or(&channel->wishes, wishes) | wishes) != 0)
        kill(worker->process.pid, SIGALRM);
    return true;
}

/* For a worker that has its verdict: whether it may live a moment longer. An event would begin another period. */
static bool is_noting_stacks(Worker *worker, uint64_t now)
{
    if (!worker->stacks_asked_at) {
        if (!worker->plan.wants_stacks || !outcome_is_time_limit(&worker->outcome) || !wish(worker, WISH_LAST_STACKS))
            return false;
        worker->stacks_asked_at = now;
        worker->cpu_when_asked = process_cpu_time(worker->process.pid);
    }
    uint64_t waited = now - worker->stacks_asked_at;
    return waited < STACKS_GRACE || (waited < STACKS_PATIENCE && worker->is_runnable &&
                                     process_cpu_time(worker->process.pid) - worker->cpu_when_asked < STACKS_GRACE);
}

/* Returns what the worker holds now. Code pages are counted in their memfd, where the worker cannot hide them. */
static uint64_t measure_memory(Worker *worker)
{
    Problem problem;
    ProcessStatus status;
    struct stat code;
    if (process_status(worker->process.pid, &status, &problem) != STATUS_OK) {
        decide(worker, VERDICT_INTERNAL_ERROR, problem.text);
        return 0;
    }
    uint64_t code_pages = fstat(worker->process.code, &code) == 0 ? (uint64_t)code.st_blocks * S_BLKSIZE : 0;
    uint64_t held = status.held + code_pages + worker->files_in_ram;
    /* The kernel's peak may be from before the files were written. */
    uint64_t peak = MAX(held, status.peak + code_pages);
    worker->outcome.peak_memory = MAX(worker->outcome.peak_memory, peak);
    worker->is_runnable = status.is_runnable;
    return held;
}

static uint64_t cpu_time_so_far(const Worker *worker)
{
    return process_cpu_time(worker->process.pid) + brokers_cpu_time(&worker->brokers);
}

/* How long it surely stays within its memory and CPU time. Its brokers run beside its own cores. */
static uint64_t time_to_next_watch(const Worker *worker, uint64_t cpu_time)
{
    const Limits *limits = &worker->limits;
    if (worker->is_idle)
        return IDLE_WATCH_INTERVAL;
    if (worker->decided || worker->plan.profile || worker->memory_held >= limits->memory)
        return WATCH_INTERVAL;
    uint64_t to_fill_memory = (limits->memory - worker->memory_held) / FASTEST_GROWTH * MILLISECOND / limits->cpus;
    uint64_t to_use_time = (limits->cpu_time - cpu_time) / (limits->cpus + BROKER_COUNT);
    uint64_t safe = MIN(to_fill_memory, to_use_time);
    return safe < WATCH_INTERVAL ? WATCH_INTERVAL : MIN(safe, LONGEST_WATCH_INTERVAL);
}

static void watch(Worker *worker, uint64_t now)
{
    const Limits *limits = &worker->limits;
    uint64_t wall_time = now - worker->started;
    uint64_t cpu_time = cpu_time_so_far(worker) - worker->cpu_before;
    worker->memory_held = measure_memory(worker);
    worker->is_settled = worker->is_idle;
    if (worker->memory_held > limits->memory + WORKER_MEMORY_ALLOWANCE)
        decide(worker, VERDICT_MEMORY_LIMIT, "");
    if (cpu_time > limits->cpu_time)
        decide(worker, VERDICT_CPU_LIMIT, "");
    if (wall_time >= limits->wall_time)
        decide(worker, VERDICT_WALL_LIMIT, "");
    wish(worker, worker->plan.profile ? WISH_SAMPLE : 0);
    uint64_t interval = time_to_next_watch(worker, cpu_time);
    worker->last_watch = now;
    worker->next_watch = now + MIN(interval, limits->wall_time - wall_time);
}

/* Returns whether there may be more. */
static bool take_notices(Worker *worker)
{
    enum { MOST_AT_ONCE = 64 };
    Notice notice;
    for (int count = 0; count < MOST_AT_ONCE; count++) {
        if (!brokers_take_notice(&worker->brokers, &notice))
            return false;
        switch (notice.kind) {
        case NOTICE_DENIAL: outcome_add_denial(&worker->outcome, notice.capability, notice.text); break;
        case NOTICE_RAM_IN_USE:
            worker->files_in_ram = notice.bytes;
            worker->next_watch = MIN(worker->next_watch, worker->last_watch + WATCH_INTERVAL);
            break;
        case NOTICE_DISK_FULL: decide(worker, VERDICT_DISK_LIMIT, ""); break;
        case NOTICE_VIOLATION: decide(worker, VERDICT_VIOLATION, notice.text); break;
        case NOTICE_FAILURE: decide(worker, VERDICT_INTERNAL_ERROR, notice.text); break;
        }
    }
    return true;
}

/* Reads a pipe that the worker writes to, and closes it at its end. Returns the count. */
static size_t read_pipe(int *pipe, void *bytes, size_t capacity)
{
    ssize_t size = *pipe < 0 ? -1 : read(*pipe, bytes, capacity);
    if (size == 0)
        descriptor_close(pipe);
    return (size_t)MAX(size, 0);
}

static bool take_diagnostics(Worker *worker)
{
    char text[16 * KIB];
    size_t size = read_pipe(&worker->process.diagnostics, text, sizeof text);
    link_add_output(&worker->link, MESSAGE_STDERR, text, size);
    return size > 0;
}

static void judge_exit(Worker *worker, int wait_status)
{
    Outcome *outcome = &worker->outcome;
    int signal_number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    if (outcome->cpu_time > worker->limits.cpu_time) {
        outcome_set(outcome, VERDICT_CPU_LIMIT, "%s", "");
    } else if (atomic_load(&worker->process.channel->ended)) {
        Ending ending = worker->process.channel->ending; /* The worker is dead, so this no longer changes. */
        outcome_take_ending(outcome, &ending);
    } else if (signal_number == SIGXFSZ) {
        outcome_set(outcome, VERDICT_DISK_LIMIT, "%s", "");
    } else if (signal_number == SIGSYS) {
        outcome_set(outcome, VERDICT_VIOLATION, "the kernel wall refused a system call");
    } else if (signal_number != 0) {
        outcome_set(outcome, VERDICT_CRASH, "the worker was killed by signal %d (%s)%s", signal_number,
                    strsignal(signal_number),
                    signal_number == SIGKILL ? ", not by Cordon; the machine may be out of memory" : "");
    } else {
        outcome_set(outcome, VERDICT_CRASH, "the worker exited with status %d and no verdict",
                    WEXITSTATUS(wait_status));
    }
}

/* Whatever the worker queued before its end still counts: its output, and its breaches of a limit or of the rules. */
static void end(Worker *worker)
{
    if (worker->plan.measure_at_end)
        measure_memory(worker);
    worker->outcome.wall_time = monotonic_now() - worker->started;
    kill(worker->process.pid, SIGKILL);
    brokers_stop(&worker->brokers, &worker->outcome.cpu_time);
    int wait_status = process_end(worker->process.pid, &worker->outcome.cpu_time);
    worker->outcome.cpu_time -= MIN(worker->cpu_before, worker->outcome.cpu_time);
    while (take_notices(worker))
        ;
    expect_protocol(worker, link_serve_requests(&worker->link, &worker->outcome));
    expect_protocol(worker, link_collect_output(&worker->link, true));
    while (take_diagnostics(worker))
        ;
    if (worker->link.output_cut)
        decide(worker, VERDICT_OUTPUT_LIMIT, "");
    if (!worker->decided)
        judge_exit(worker, wait_status);
    /* Any other notes are about an OutOfMemoryError that the guest caught. */
    const Channel *channel = worker->process.channel;
    if (!worker->decided || worker->stacks_asked_at)
        notes_explain(reader_of(channel->notes, MIN(atomic_load(&channel->notes_size), NOTES_CAPACITY)),
                      &worker->outcome);
    explain_limit(&worker->outcome, &worker->limits);
    worker->link.input_wish = INPUT_NOT_WANTED;
    worker->ended = true;
}

int worker_poll_set(Worker *worker, struct pollfd set[WORKER_POLL_COUNT])
{
    bool has_room = link_has_output_room(&worker->link);
    const int descriptors[WORKER_POLL_COUNT] = {
        [POLL_EXIT] = worker->process.pidfd,
        [POLL_BELL] = worker->process.bell,
        [POLL_DIAGNOSTICS] = has_room ? worker->process.diagnostics : -1,
        [POLL_NOTICES] = worker->brokers.notices[0],
        [POLL_BROKERS + BROKER_FILES] = worker->brokers.sockets[BROKER_FILES],
        [POLL_BROKERS + BROKER_NETWORK] = worker->brokers.sockets[BROKER_NETWORK],
    };
    for (size_t index = 0; index < WORKER_POLL_COUNT; index++)
        set[index] = (struct pollfd){.fd = descriptors[index], .events = POLLIN};
    if (has_room && worker->output_flowing)
        return NAP_MILLISECONDS;
    if (has_room && !link_prepare_to_sleep(&worker->link))
        return 0;
    uint64_t now = monotonic_now();
    return now >= worker->next_watch ? 0 : (int)((worker->next_watch - now + MILLISECOND - 1) / MILLISECOND);
}

void worker_step(Worker *worker, const struct pollfd set[WORKER_POLL_COUNT])
{
    if (worker->ended)
        return;
    if (set[POLL_EXIT].revents || atomic_load(&worker->process.channel->ended)) {
        end(worker);
        return;
    }
    for (BrokerKind kind = 0; kind < BROKER_COUNT; kind++)
        if (set[POLL_BROKERS + kind].revents)
            start_broker(worker, kind, set[POLL_BROKERS + kind].revents);
    char rings[256];
    if (set[POLL_BELL].revents)
        read_pipe(&worker->process.bell, rings, sizeof rings);
    Status output = link_collect_output(&worker->link, false);
    expect_protocol(worker, output);
    /* A call's refusals were sent before its result, so they are taken after it, to be sure of them all. */
    if (set[POLL_NOTICES].revents || worker->link.event_kind == EVENT_REPLY || worker->link.event_kind == EVENT_FAILURE)
        take_notices(worker);
    expect_protocol(worker, link_serve_requests(&worker->link, &worker->outcome));
    worker->output_flowing = output == STATUS_OK && ring_is_empty(&worker->link.rings.output);
    if (set[POLL_DIAGNOSTICS].revents)
        take_diagnostics(worker);
    if (worker->link.output_cut)
        decide(worker, VERDICT_OUTPUT_LIMIT, "");
    uint64_t now = monotonic_now();
    if (now >= worker->next_watch)
        watch(worker, now);
    /* Its last ring may be among those just read. */
    if ((worker->decided && !is_noting_stacks(worker, now)) || atomic_load(&worker->process.channel->ended))
        end(worker);
}

Link *worker_link(Worker *worker)
{
    return &worker->link;
}

void worker_supply_input(Worker *worker, MessageKind kind, Reader bytes, uint64_t waiting)
{
    expect_protocol(worker, link_supply_input(&worker->link, kind, bytes, waiting));
    if (worker->decided && !worker->stacks_asked_at)
        end(worker);
}

void worker_close_stream(Worker *worker, MessageKind stream)
{
    atomic_fetch_or(&worker->process.channel->closed_streams, 1U << stream);
}

void worker_begin_period(Worker *worker, const Limits *limits, Outcome *finished)
{
    CHECK(!worker->ended);
    uint64_t now = monotonic_now();
    /* Under load that saves half the readings. The little that it used is counted in the next period. */
    bool was_idle_briefly = worker->is_idle && now - worker->started < MILLISECOND;
    uint64_t cpu_time = was_idle_briefly ? worker->cpu_before : cpu_time_so_far(worker);
    *finished = worker->outcome;
    finished->cpu_time = cpu_time - MIN(worker->cpu_before, cpu_time);
    finished->wall_time = now - worker->started;
    worker->outcome = (Outcome){.peak_memory = finished->peak_memory};
    worker->started = now;
    worker->cpu_before = cpu_time;
    worker->is_idle = !limits;
    worker->is_settled = false;
    if (limits)
        worker->limits = *limits;
    else
        worker->limits.wall_time = LIMIT_NONE;
    worker->link.output_room = worker->limits.output;
    worker->next_watch = MIN(worker->next_watch, now + MIN(WATCH_INTERVAL, worker->limits.wall_time));
}

void worker_send_command(Worker *worker, const Command *command, Reader payload)
{
    expect_protocol(worker, link_send_command(&worker->link, command, payload));
    if (worker->decided)
        end(worker);
}

void worker_begin_heap_dump(Worker *worker, HeapDump *dump)
{
    worker->link.heap_dump = dump;
    worker_send_command(worker, &(Command){.kind = COMMAND_DUMP}, (Reader){0});
}

json_t *worker_end_heap_dump(Worker *worker)
{
    const Channel *channel = worker->process.channel;
    Buffer notes = {0}; /* A copy, since the worker lives. */
    uint32_t size = atomic_load(&channel->notes_size);
    buffer_append(&notes, channel->notes, MIN(size, NOTES_CAPACITY));
    json_t *summary = notes_about_memory(reader_of(notes.bytes, notes.size));
    buffer_free(&notes);
    worker->link.heap_dump = worker->plan.heap_dump;
    return summary;
}

uint64_t worker_memory_held(const Worker *worker)
{
    return worker->memory_held;
}

uint64_t worker_memory_bound(const Worker *worker)
{
    return worker->is_settled ? MIN(worker->memory_held, worker->limits.memory) : worker->limits.memory;
}

void worker_settle(Worker *worker)
{
    if (!worker->is_idle || worker->is_settled || worker->ended)
        return;
    worker->memory_held = measure_memory(worker);
    worker->is_settled = !worker->decided;
}

pid_t worker_pid(const Worker *worker)
{
    return worker->process.pid;
}

void worker_ask_for_thread_dump(Worker *worker)
{
    if (!worker->ended)
        wish(worker, WISH_THREAD_DUMP);
}

void worker_stop(Worker *worker, Verdict verdict, const char *message)
{
    if (worker->ended)
        return;
    decide(worker, verdict, message);
    end(worker);
}

Outcome *worker_outcome(Worker *worker)
{
    return worker->ended ? &worker->outcome : NULL;
}

int worker_take_scratch(Worker *worker)
{
    int scratch = worker->brokers.scratch;
    worker->brokers.scratch = -1;
    return scratch;
}

void worker_free(Worker *worker)
{
    CHECK(worker->ended);
    brokers_close(&worker->brokers, worker->plan.job);
    link_close(&worker->link);
    launched_close(&worker->process);
    outcome_free(&worker->outcome);
    free(worker);
}

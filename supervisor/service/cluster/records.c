#include "supervisor/service/cluster/records.h"

#include "supervisor/process.h"
#include "supervisor/service/cluster/connection.h"
#include "supervisor/service/cluster/replica.h"
#include "supervisor/service/service.h"

#include <stdlib.h>

#define READ_INTERVAL SECOND
#define RETRY_INTERVAL (10 * SECOND)

typedef struct Write {
    Entry *entry;
    const Tenant *asker;
    ChangeDone done; /* NULL once it has been abandoned. */
    void *owner;
    uint64_t deadline;
    int64_t bound; /* For bucket_tidy. */
    bool is_away;  /* An errand has it. */
    bool was_sent;
    bool is_settled; /* Then the next two are its result. */
    Status status;
    Problem problem;
    TAILQ_ENTRY(Write) in_all;
} Write;

typedef struct Waiter {
    void (*resume)(void *owner);
    void *owner;
    uint64_t read; /* The number of the first read that begins after it. */
    uint64_t deadline;
    STAILQ_ENTRY(Waiter) in_all;
} Waiter;

static TAILQ_HEAD(, Write) writes = TAILQ_HEAD_INITIALIZER(writes);
static STAILQ_HEAD(, Waiter) waiters = STAILQ_HEAD_INITIALIZER(waiters);

/* One read, download or write is under way at a time. */
static struct {
    int64_t position; /* Read so far. */
    int64_t applied;
    int64_t last_refused_at;
    uint64_t reads_begun;
    uint64_t reads_applied;
    uint64_t generation; /* Of the connection when the last read began. */
    uint64_t next_read;
    uint64_t next_retry;
    uint64_t failing_since;
    bool wants_read;
    bool is_behind; /* A write has failed, so the next one needs a read before it. */
    bool wrote_last;
    bool is_busy;
    bool is_serving;
    bool is_stopped;
    Status status; /* Of the last read. */
    Problem problem;
} state = {.status = STATUS_UNREACHABLE, .problem = {"NATS has not answered yet"}};

static void advance(void);

static void on_prompt(void *owner, Errand *errand)
{
    advance();
}

/* For callers that must not be called back yet. It works before the loop runs, too. */
static void advance_soon(void)
{
    errand_post((Errand){.done = on_prompt});
}

/* ---- Writes ---- */

/* An upload rests only on its tenant being there, and on its bytes not having been purged. */
static bool outdates(const Entry *made, const Entry *planned)
{
    if (!text_equal(made->tenant, planned->tenant))
        return false;
    return !entry_is_upload(planned) || entry_is_removal(made) ||
           (made->kind == RECORD_FILE && !made->record && text_equal(made->name, planned->name));
}

static void settle(Write *write, Status status, const char *text)
{
    write->is_settled = true;
    write->status = FAIL(&write->problem, status, "%s", text);
}

static void outdate(Write *write)
{
    settle(write, STATUS_OUTDATED, "other changes to the tenant kept coming first; try again");
}

/* A write whose acknowledgement was lost is recognized here. */
static void take_in(Entry *entry, int64_t sequence)
{
    Write *write;
    TAILQ_FOREACH(write, &writes, in_all) {
        if (text_equal(write->entry->id, entry->id)) {
            settle(write, STATUS_OK, "");
            bucket_tidy(entry, sequence, write->bound);
        } else if (!write->is_settled && outdates(entry, write->entry)) {
            outdate(write);
        }
    }
    replica_add(entry);
}

static void tell_owner(Write *write, Status status, const Problem *problem)
{
    ChangeDone done = write->done;
    write->done = NULL;
    write->asker = NULL;
    if (done)
        done(write->owner, status, problem);
}

static void expire(Write *write)
{
    Problem problem;
    problem_describe(&problem, "%s, so the change %s",
                     state.status == STATUS_OK ? "NATS took too long" : state.problem.text,
                     write->was_sent ? "may or may not have been made" : "was not made");
    settle(write, STATUS_UNREACHABLE, problem.text);
}

/* What a change that was made or outdated rests on must have been applied first. */
static void conclude_writes(void)
{
    uint64_t now = monotonic_now();
    for (Write *write = TAILQ_FIRST(&writes); write;) {
        if (!write->is_away && !write->is_settled && (now >= write->deadline || !write->done || state.is_stopped))
            expire(write);
        bool awaits_applying = state.applied < state.position && now < write->deadline && !state.is_stopped;
        if (write->is_away || !write->is_settled || awaits_applying) {
            write = TAILQ_NEXT(write, in_all);
            continue;
        }
        if (state.applied < state.position && write->status == STATUS_OUTDATED)
            expire(write);
        TAILQ_REMOVE(&writes, write, in_all);
        tell_owner(write, write->status, &write->problem);
        entry_free(write->entry);
        free(write);
        write = TAILQ_FIRST(&writes);
    }
}

static void on_uploaded(void *owner, Errand *errand)
{
    Write *write = owner;
    write->is_away = false;
    write->entry->bytes = errand->bytes;
    errand->bytes = (Buffer){0};
    if (errand->status != STATUS_OK)
        settle(write, errand->status, errand->problem.text);
    else
        write->deadline = monotonic_now() + service.config.nats_time;
    advance();
}

static void on_written(void *owner, Errand *errand)
{
    Write *write = owner;
    state.is_busy = write->is_away = false;
    write->bound = errand->answer ? json_integer_value(errand->answer) : write->bound;
    if (errand->status == STATUS_OK) {
        Entry *made = write->entry;
        write->entry = memcpy(checked_allocate(sizeof *made), made, sizeof *made);
        write->entry->record = NULL;
        write->entry->bytes = (Buffer){0};
        take_in(made, ++state.position);
        connection_announce("records");
    } else if (errand->status == STATUS_OUTDATED) {
        state.is_behind = true;
        state.wants_read |= state.position != state.last_refused_at; /* Otherwise the next tick is soon enough. */
        state.last_refused_at = state.position;
        state.next_read = 0;
    } else if (errand->status == STATUS_UNREACHABLE) {
        state.is_behind = true;
        state.next_read = 0;
    } else {
        settle(write, errand->status == STATUS_FULL ? STATUS_FULL : STATUS_SYSTEM, errand->problem.text);
    }
    advance();
}

static void start_write(void)
{
    Write *write = TAILQ_FIRST(&writes);
    while (write && (write->is_away || write->is_settled))
        write = TAILQ_NEXT(write, in_all);
    if (!write)
        return;
    state.is_busy = state.wrote_last = write->is_away = write->was_sent = true;
    bucket_write(write->entry, state.position, on_written, write);
}

void records_submit(const Change *change, const Tenant *asker, ChangeDone done, void *owner)
{
    Write *write = checked_allocate(sizeof *write);
    *write = (Write){.entry = entry_of_change(change),
                     .asker = asker,
                     .done = done,
                     .owner = owner,
                     .deadline = monotonic_now() + service.config.nats_time};
    TAILQ_INSERT_TAIL(&writes, write, in_all);
    if (state.status != STATUS_OK && monotonic_now() - state.failing_since >= service.config.nats_time) {
        expire(write);
    } else if (replica_lacks(outdates, write->entry)) {
        outdate(write);
    } else if (replica_has_failed_for(change->tenant) && change->kind != RECORD_FUNCTION &&
               !entry_is_removal(write->entry) && !entry_is_upload(write->entry)) {
        /* It might delete a file that a function uses, or bring back a revoked token. */
        settle(write, STATUS_UNREACHABLE, "this node could not take up a change to the tenant; its log says why");
    } else if (entry_is_upload(write->entry)) {
        write->is_away = true;
        bucket_upload(write->entry, on_uploaded, write);
    }
    advance_soon();
}

void records_abandon(const Tenant *asker)
{
    Problem problem;
    problem_describe(&problem, "%s", tenant_leaving_reason());
    Write *write;
    TAILQ_FOREACH(write, &writes, in_all)
        if (write->asker == asker)
            tell_owner(write, STATUS_UNREACHABLE, &problem);
}

/* ---- Reading ---- */

static void resume_waiters(void)
{
    uint64_t now = monotonic_now();
    for (Waiter *waiter; (waiter = STAILQ_FIRST(&waiters));) {
        if (waiter->read > state.reads_applied && now < waiter->deadline && state.status == STATUS_OK &&
            !state.is_stopped)
            return;
        STAILQ_REMOVE_HEAD(&waiters, in_all);
        waiter->resume(waiter->owner);
        free(waiter);
    }
}

static void note_result(const Errand *errand)
{
    bool was_reachable = state.status == STATUS_OK;
    bool is_first = state.reads_begun == 1;
    state.status = errand->status;
    state.problem = errand->problem;
    if (state.status != STATUS_OK && (was_reachable || is_first))
        state.failing_since = monotonic_now();
    if (!state.is_serving || was_reachable == (state.status == STATUS_OK))
        return;
    service_log(was_reachable ? "cut_off" : "rejoined",
                json_pack("{so*}", "message", was_reachable ? document_lossy_text(state.problem.text) : NULL));
}

static void on_read(void *owner, Errand *errand)
{
    state.is_busy = false;
    if (state.is_stopped)
        return;
    note_result(errand);
    if (errand->status == STATUS_OK) {
        if (json_object_get(errand->answer, "cluster"))
            replica_set_note("cluster", json_incref(json_object_get(errand->answer, "cluster")));
        const json_t *messages = json_object_get(errand->answer, "messages");
        for (size_t index = 0; index < json_array_size(messages); index++) {
            Entry *entry = entry_of_message(json_array_get(messages, index));
            state.position = document_integer(json_array_get(messages, index), "sequence");
            if (entry)
                take_in(entry, state.position);
        }
    }
    state.is_behind = errand->status != STATUS_OK;
    state.next_read = state.is_behind ? 0 : monotonic_now() + READ_INTERVAL;
    advance();
}

static void start_read(void)
{
    const char *cluster = json_string_value(replica_note("cluster"));
    bool must_join = state.status != STATUS_OK || state.generation != connection_generation();
    state.generation = connection_generation();
    state.wants_read = state.wrote_last = false;
    state.is_busy = true;
    state.reads_begun++;
    bucket_read(!must_join ? NULL : cluster ? cluster : "", state.position, on_read);
}

static void on_downloaded(void *owner, Errand *errand)
{
    Entry *entry = owner;
    state.is_busy = false;
    if (errand->status == STATUS_OK) {
        entry->bytes = errand->bytes;
        entry->has_bytes = true;
        errand->bytes = (Buffer){0};
    } else if (errand->status == STATUS_UNREACHABLE) {
        note_result(errand);
        state.next_read = 0;
    } else {
        replica_fail(entry, &errand->problem);
    }
    advance();
}

/* ---- Taking turns ---- */

static void apply(void)
{
    Entry *lacking = replica_apply(state.position);
    if (!lacking) {
        state.applied = state.position;
        state.reads_applied = state.reads_begun;
    } else if (state.status == STATUS_OK) {
        state.is_busy = true;
        bucket_download(lacking, on_downloaded, lacking);
    }
}

/* Owners that are called from here submit and wait anew, which never comes back here at once. */
static void advance(void)
{
    if (!state.is_busy && !state.is_stopped)
        apply();
    conclude_writes();
    resume_waiters();
    if (state.is_busy || state.is_stopped)
        return;
    /* Reads and writes alternate when both are wanted. */
    if (state.status == STATUS_OK && !state.is_behind && !(state.wants_read && state.wrote_last))
        start_write();
    if (!state.is_busy && state.wants_read)
        start_read();
}

void records_catch_up(void (*resume)(void *owner), void *owner)
{
    Waiter *waiter = checked_allocate(sizeof *waiter);
    *waiter = (Waiter){resume, owner, state.reads_begun + 1, .deadline = monotonic_now() + service.config.nats_time};
    STAILQ_INSERT_TAIL(&waiters, waiter, in_all);
    records_notice();
}

void records_notice(void)
{
    state.wants_read = true;
    advance_soon();
}

void records_tick(void)
{
    uint64_t now = monotonic_now();
    state.wants_read |= !state.is_busy && now >= state.next_read;
    if (!state.is_busy && now >= state.next_retry) {
        state.next_retry = now + RETRY_INTERVAL;
        replica_retry();
    }
    advance();
}

Status records_join(Problem *problem)
{
    bool has_copy = replica_note("cluster");
    uint64_t deadline = monotonic_now() + 2 * service.config.nats_time;
    state.applied = state.position = json_integer_value(replica_note("position"));
    do {
        records_tick();
        while (state.is_busy)
            errands_wait();
        if (state.status == STATUS_UNREACHABLE && !has_copy)
            errands_wait();
    } while (state.status == STATUS_UNREACHABLE && !has_copy && monotonic_now() < deadline);
    state.is_serving = true;
    if (state.status == STATUS_UNREACHABLE && has_copy)
        service_log("cut_off", json_pack("{so}", "message", document_lossy_text(state.problem.text)));
    else if (state.status != STATUS_OK)
        return FAIL(problem, state.status, "%s", state.problem.text);
    return STATUS_OK;
}

void records_stop(void)
{
    state.is_stopped = true;
    advance();
}

bool records_are_reachable(void)
{
    return state.status == STATUS_OK;
}

int64_t records_position(void)
{
    return state.applied;
}

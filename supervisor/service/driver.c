#include "supervisor/service/driver.h"

#include "supervisor/brokers.h"
#include "supervisor/files/scratch.h"
#include "supervisor/process.h"
#include "supervisor/service/admission.h"
#include "supervisor/service/cluster/shares.h"
#include "supervisor/service/console/activity.h"
#include "supervisor/service/images.h"
#include "supervisor/service/janitor.h"
#include "supervisor/service/service.h"

#include <signal.h>
#include <stdlib.h>

DriverList drivers = TAILQ_HEAD_INITIALIZER(drivers);
static DriverList spares = TAILQ_HEAD_INITIALIZER(spares);
static uint64_t driver_count;
static uint64_t memory_charged;

/* ---- Memory ---- */

static void set_charge(Driver *driver, uint64_t charge)
{
    if (charge < driver->charge)
        admission_wake();
    memory_charged += charge - driver->charge;
    if (driver->granted && charge != driver->charge) {
        driver->tenant->used.memory += charge - driver->charge;
        activity_note_memory(driver->tenant);
    }
    driver->charge = charge;
}

static void update_charge(Driver *driver)
{
    set_charge(driver, worker_memory_bound(driver->worker) + driver->image_charge);
}

uint64_t driver_full_charge(const Driver *driver)
{
    return driver->job.policy.limits.memory + driver->image_charge;
}

/* One that has just gone idle is still charged its whole limit. */
static void measure_spares(void)
{
    Driver *spare;
    TAILQ_FOREACH(spare, &spares, in_spares) {
        worker_settle(spare->worker);
        update_charge(spare);
    }
}

static bool tenant_has_room(const Tenant *tenant, uint64_t bytes, uint64_t freed)
{
    return !tenant || tenant->used.memory - freed + bytes <= shares_allowance(tenant);
}

static bool service_has_room(uint64_t bytes, bool for_new, uint64_t freed, uint64_t ended)
{
    return memory_charged - freed + bytes <= service.config.memory &&
           driver_count - ended + for_new <= service.config.workers;
}

/* What ending every spare would free. */
typedef struct {
    uint64_t own;
    uint64_t all;
    uint64_t count;
} Slack;

static Slack slack_for(const Tenant *tenant)
{
    Slack slack = {0};
    const Driver *spare;
    TAILQ_FOREACH(spare, &spares, in_spares) {
        slack.own += spare->tenant == tenant ? spare->charge : 0;
        slack.all += spare->charge;
        slack.count++;
    }
    return slack;
}

bool drivers_could_make_room(const Tenant *tenant, uint64_t bytes)
{
    Slack slack = slack_for(tenant);
    return service_has_room(bytes, true, slack.all, slack.count) &&
           (!tenant || tenant->used.memory - slack.own + bytes <= tenant->quotas.memory);
}

static bool has_room(const Tenant *tenant, uint64_t bytes, bool for_new)
{
    return tenant_has_room(tenant, bytes, 0) && service_has_room(bytes, for_new, 0, 0);
}

bool drivers_make_room(Tenant *tenant, uint64_t bytes, RoomKind kind)
{
    bool for_new = kind != ROOM_TO_WAKE_SPARE;
    if (has_room(tenant, bytes, for_new))
        return true;
    Slack slack = slack_for(tenant);
    if (!service_has_room(bytes, for_new, slack.all, slack.count) ||
        (tenant && kind != ROOM_FOR_NEW_SPARE && shares_ask(tenant, bytes, slack.own)) ||
        !tenant_has_room(tenant, bytes, slack.own))
        return false;
    measure_spares();
    if (kind == ROOM_FOR_NEW_SPARE)
        return has_room(tenant, bytes, for_new);
    for (Driver *spare = TAILQ_FIRST(&spares), *next; spare && !tenant_has_room(tenant, bytes, 0); spare = next) {
        next = TAILQ_NEXT(spare, in_spares);
        if (spare->tenant == tenant)
            driver_stop(spare, VERDICT_OK, "");
    }
    while (!service_has_room(bytes, for_new, 0, 0))
        driver_stop(TAILQ_FIRST(&spares), VERDICT_OK, "");
    return true;
}

void driver_set_spare(Driver *driver, bool is_spare)
{
    if (driver->spare_since)
        TAILQ_REMOVE(&spares, driver, in_spares);
    driver->spare_since = is_spare ? monotonic_now() : 0;
    if (is_spare)
        TAILQ_INSERT_TAIL(&spares, driver, in_spares);
}

void drivers_end_idle(void)
{
    uint64_t now = monotonic_now();
    for (Driver *spare = TAILQ_FIRST(&spares), *next; spare; spare = next) {
        next = TAILQ_NEXT(spare, in_spares);
        if (now - spare->spare_since >= service.config.idle_time || !tenant_has_room(spare->tenant, 0, 0))
            driver_stop(spare, VERDICT_OK, "");
    }
}

/* ---- The loop ---- */

static void on_ready(evutil_socket_t descriptor, short what, void *argument);

static void unwatch(Driver *driver, size_t slot)
{
    if (driver->watchers[slot])
        event_free(driver->watchers[slot]);
    driver->watchers[slot] = NULL;
}

static void wake_in(Driver *driver, int milliseconds)
{
    evtimer_add(driver->timer, (&(struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000L}));
}

/* A step may have closed a descriptor and opened another of the same number, so all removals come first. */
static void watch(Driver *driver)
{
    int milliseconds = worker_poll_set(driver->worker, driver->set);
    wake_in(driver, driver->waking_brokers ? 0 : milliseconds);
    for (size_t slot = 0; slot < WORKER_POLL_COUNT; slot++)
        if (driver->watchers[slot] && event_get_fd(driver->watchers[slot]) != driver->set[slot].fd)
            unwatch(driver, slot);
    for (size_t slot = 0; slot < WORKER_POLL_COUNT; slot++) {
        if (driver->watchers[slot] || driver->set[slot].fd < 0 || driver->waking_brokers >> slot & 1)
            continue;
        driver->watchers[slot] =
            event_new(service.events, driver->set[slot].fd, EV_READ | EV_PERSIST, on_ready, driver);
        CHECK(driver->watchers[slot]);
        if (event_add(driver->watchers[slot], NULL) != 0) {
            worker_stop(driver->worker, VERDICT_INTERNAL_ERROR, "the service cannot watch another descriptor");
            wake_in(driver, 0);
        }
    }
}

static void deliver_output(Driver *driver)
{
    MessageKind stream;
    Reader bytes;
    while (link_peek_output(worker_link(driver->worker), &stream, &bytes)) {
        if (!driver->is_dismissed)
            driver->calls->output(driver->owner, stream, bytes);
        link_consume_output(worker_link(driver->worker), bytes.left);
    }
}

static void supply_input(Driver *driver)
{
    if (worker_link(driver->worker)->input_wish == INPUT_NOT_WANTED)
        return;
    Reader part = {0};
    if (driver->input.left > 0)
        CHECK(reader_slice(&driver->input, MIN(driver->input.left, MESSAGE_MAX_SIZE), &part) == STATUS_OK);
    worker_supply_input(driver->worker, part.left ? MESSAGE_INPUT : MESSAGE_INPUT_END, part, driver->input.left);
}

void driver_discard(Driver *driver)
{
    job_free(&driver->job);
    grants_free(&driver->grants);
    free(driver);
}

/* What a worker printed behind an event that was not taken is still on its ring. */
static void deliver_last_output(Driver *driver)
{
    Link *link = worker_link(driver->worker);
    EventKind kind;
    for (Buffer bytes; (kind = link_take_event(link, &bytes));) {
        driver->was_ready_at_end |= kind == EVENT_READY;
        buffer_free(&bytes);
        if (link_collect_output(link, true) != STATUS_OK)
            break;
    }
    deliver_output(driver);
}

static void finish(Driver *driver)
{
    for (size_t slot = 0; slot < WORKER_POLL_COUNT; slot++)
        unwatch(driver, slot);
    event_free(driver->timer);
    driver_set_spare(driver, false);
    set_charge(driver, 0);
    TAILQ_REMOVE(&drivers, driver, in_all);
    driver_count--;
    deliver_last_output(driver);
    Outcome outcome = *worker_outcome(driver->worker);
    *worker_outcome(driver->worker) = (Outcome){0};
    int scratch = worker_take_scratch(driver->worker);
    if (scratch >= 0)
        janitor_remove(driver->job.temporary_directory, scratch);
    worker_free(driver->worker);
    driver->tenant->usage.cpu_time += outcome.cpu_time;
    driver->calls->end(driver->owner, &outcome);
    outcome_free(&outcome);
    driver_discard(driver);
}

/* Returns whether there was an event, behind which there may be another. */
static bool step(Driver *driver)
{
    worker_step(driver->worker, driver->set);
    for (size_t slot = 0; slot < WORKER_POLL_COUNT; slot++)
        driver->set[slot].revents = 0;
    if (worker_outcome(driver->worker))
        return false;
    deliver_output(driver);
    Buffer bytes;
    EventKind kind = link_take_event(worker_link(driver->worker), &bytes);
    if (!kind) {
        supply_input(driver);
        return false;
    }
    if (!driver->is_dismissed)
        driver->calls->event(driver->owner, kind, reader_of_buffer(&bytes));
    buffer_free(&bytes);
    return true;
}

/* A step hands a broker its socket and closes it, and epoll would go on reporting the broker's copy. So that socket is
 * first unwatched, and the step hears of it from the timer, which fires after the loop has polled again. */
static void note_readable(Driver *driver, int descriptor)
{
    for (size_t slot = 0; slot < WORKER_POLL_COUNT; slot++) {
        if (driver->set[slot].fd != descriptor)
            continue;
        if (slot < WORKER_POLL_COUNT - BROKER_COUNT) {
            driver->set[slot].revents = POLLIN;
        } else {
            unwatch(driver, slot);
            driver->waking_brokers |= 1U << slot;
        }
    }
}

static void note_timer(Driver *driver)
{
    for (size_t slot = 0; driver->waking_brokers >> slot; slot++)
        if (driver->waking_brokers >> slot & 1)
            poll(&driver->set[slot], 1, 0);
    driver->waking_brokers = 0;
}

static void on_ready(evutil_socket_t descriptor, short what, void *argument)
{
    enum { MOST_STEPS = 3 };
    Driver *driver = argument;
    if (what & EV_TIMEOUT)
        note_timer(driver);
    else
        note_readable(driver, descriptor);
    driver->is_stepping = true;
    for (int count = 0; count < MOST_STEPS && step(driver); count++)
        ;
    driver->is_stepping = false;
    if (worker_outcome(driver->worker)) {
        finish(driver);
        return;
    }
    update_charge(driver);
    watch(driver);
}

Driver *driver_new(Tenant *tenant, const char *activity, const DriverCalls *calls, void *owner)
{
    Driver *driver = checked_allocate(sizeof *driver);
    *driver = (Driver){.job = job_default(), .tenant = tenant, .activity = activity, .calls = calls, .owner = owner};
    site_hide_state(&service.site, &driver->grants);
    grants_add(&driver->grants, REACH_HIDDEN, service.config.state);
    char *all_scratch = scratch_prefix_of(service.site.temporary);
    grants_add(&driver->grants, REACH_HIDDEN_PREFIX, all_scratch);
    free(all_scratch);
    return driver;
}

static const Image *image_for(const Driver *driver)
{
    if (driver->function_image.size > 0)
        return &driver->function_image;
    return driver->job.options.no_image ? NULL : images_of_library(driver->granted ? IMAGE_BOOT : IMAGE_COMPILER);
}

void driver_start(Driver *driver)
{
    Problem problem;
    bool has_own_image = driver->function_image.size > 0 || driver->new_image;
    driver->started = monotonic_now();
    driver->worker = worker_start(&(WorkerPlan){.programs = service.site.programs,
                                                .job = &driver->job,
                                                .grants = &driver->grants,
                                                .measure_at_end = true,
                                                .opens_files = driver->opens_files,
                                                .resets = driver->resets,
                                                .keeps_secrets = true,
                                                .image = image_for(driver),
                                                .base_image = has_own_image ? images_of_library(IMAGE_BOOT) : NULL,
                                                .new_image = driver->new_image,
                                                .wants_stacks = true});
    if (images_check_current(&problem) != STATUS_OK)
        worker_stop(driver->worker, VERDICT_INTERNAL_ERROR, problem.text);
    driver->timer = evtimer_new(service.events, on_ready, driver);
    CHECK(driver->timer);
    driver->tenant->usage.workers_started++;
    TAILQ_INSERT_TAIL(&drivers, driver, in_all);
    driver_count++;
    set_charge(driver, driver_full_charge(driver));
    if (worker_outcome(driver->worker))
        wake_in(driver, 0);
    else
        watch(driver);
}

void driver_begin_period(Driver *driver, const Limits *limits, Outcome *finished)
{
    Outcome unwanted;
    Outcome *outcome = finished ? finished : &unwanted;
    worker_begin_period(driver->worker, limits, outcome);
    driver->tenant->usage.cpu_time += outcome->cpu_time;
    update_charge(driver);
    if (!finished)
        outcome_free(&unwanted);
}

static void await_answer(Driver *driver)
{
    if (worker_outcome(driver->worker))
        wake_in(driver, 0);
    else if (!driver->is_stepping)
        watch(driver);
}

void driver_send(Driver *driver, const Limits *limits, CommandKind kind, uint32_t flags, const char *request_id,
                 Reader payload)
{
    Command command;
    memset(&command, 0, sizeof command); /* Its padding reaches the worker. */
    command.kind = kind;
    command.flags = flags;
    command.payload_size = payload.left;
    command.deadline = wall_clock_milliseconds() + (int64_t)(limits->wall_time / MILLISECOND);
    memcpy(command.request_id, request_id, REQUEST_ID_SIZE);
    driver_begin_period(driver, limits, NULL);
    worker_send_command(driver->worker, &command, payload);
    await_answer(driver);
}

void driver_dump(Driver *driver, const Limits *limits, HeapDump *dump)
{
    driver_begin_period(driver, limits, NULL);
    worker_begin_heap_dump(driver->worker, dump);
    await_answer(driver);
}

void driver_dismiss(Driver *driver)
{
    driver->is_dismissed = true;
    if (!worker_outcome(driver->worker))
        kill(worker_pid(driver->worker), SIGKILL); /* It is not reaped yet, so the id is still its own. */
}

void driver_stop(Driver *driver, Verdict verdict, const char *message)
{
    worker_stop(driver->worker, verdict, message);
    if (!driver->is_stepping)
        finish(driver);
}

/* An owner may end other workers when it hears of this one's end, so the search starts afresh each time. */
static void stop_each(const Tenant *tenant, bool (*may_stay)(const Driver *driver), const char *message)
{
    for (Driver *driver = TAILQ_FIRST(&drivers); driver;) {
        if (driver->tenant != tenant || (may_stay && may_stay(driver))) {
            driver = TAILQ_NEXT(driver, in_all);
            continue;
        }
        driver_stop(driver, VERDICT_INTERNAL_ERROR, message);
        driver = TAILQ_FIRST(&drivers);
    }
}

void drivers_stop_all(const Tenant *tenant, const char *message)
{
    stop_each(tenant, NULL, message);
}

static bool is_under_ceiling(const Driver *driver)
{
    const Tenant *tenant = driver->tenant;
    return !driver->granted ||
           (driver_full_charge(driver) <= tenant->quotas.memory && tenant_still_grants(tenant, driver->granted));
}

void drivers_stop_above_ceiling(const Tenant *tenant)
{
    stop_each(tenant, is_under_ceiling, "the tenant's ceiling was lowered");
}

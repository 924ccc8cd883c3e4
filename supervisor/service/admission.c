#include "supervisor/service/admission.h"

#include "supervisor/process.h"
#include "supervisor/service/cluster/shares.h"
#include "supervisor/service/service.h"

static TenantList line = TAILQ_HEAD_INITIALIZER(line);
static struct event *dispatcher;
static uint64_t in_progress;

static void enqueue(Task *task, Task *before)
{
    Tenant *tenant = task->tenant;
    if (tenant->used.queue++ == 0)
        TAILQ_INSERT_TAIL(&line, tenant, in_line);
    if (before)
        TAILQ_INSERT_BEFORE(before, task, in_queue);
    else
        TAILQ_INSERT_TAIL(&tenant->waiting, task, in_queue);
}

static void dequeue(Task *task)
{
    Tenant *tenant = task->tenant;
    TAILQ_REMOVE(&tenant->waiting, task, in_queue);
    if (--tenant->used.queue == 0)
        TAILQ_REMOVE(&line, tenant, in_line);
}

static bool has_place(const Tenant *tenant, bool is_run)
{
    return in_progress < service.config.concurrency && tenant->used.concurrency < tenant->quotas.concurrency &&
           (!is_run || tenant->runs_in_progress < service.cores);
}

static void count_place(Tenant *tenant, bool is_run, uint64_t change)
{
    in_progress += change;
    tenant->used.concurrency += change;
    tenant->runs_in_progress += is_run ? change : 0;
}

static bool try_start(Task *task)
{
    count_place(task->tenant, task->is_run, 1);
    if (task->start(task))
        return true;
    count_place(task->tenant, task->is_run, (uint64_t)-1);
    return false;
}

/* Calls pass runs that wait for a core. Nothing passes a task that waits for memory, or a large one might never start.
 */
static Task *next_of(Tenant *tenant)
{
    Task *task = has_place(tenant, false) ? TAILQ_FIRST(&tenant->waiting) : NULL;
    while (task && !has_place(tenant, task->is_run))
        task = TAILQ_NEXT(task, in_queue);
    return task;
}

static Task *fairest(uint64_t round)
{
    Task *best = NULL;
    Tenant *tenant;
    TAILQ_FOREACH(tenant, &line, in_line) {
        if (tenant->stuck_in_round == round || (best && tenant->used.concurrency >= best->tenant->used.concurrency))
            continue;
        Task *task = next_of(tenant);
        best = task ? task : best;
    }
    return best;
}

static void dispatch(evutil_socket_t descriptor, short what, void *argument)
{
    static uint64_t round;
    round++;
    for (Task *task; (task = fairest(round));) {
        Tenant *tenant = task->tenant;
        Task *next = TAILQ_NEXT(task, in_queue);
        dequeue(task);
        if (!try_start(task)) {
            enqueue(task, next);
            tenant->stuck_in_round = round;
        } else if (tenant->used.queue > 0) {
            TAILQ_REMOVE(&line, tenant, in_line);
            TAILQ_INSERT_TAIL(&line, tenant, in_line);
        }
    }
}

void admission_open(void)
{
    dispatcher = event_new(service.events, -1, 0, dispatch, NULL);
    CHECK(dispatcher);
}

void admission_close(void)
{
    event_free(dispatcher);
}

void admission_wake(void)
{
    if (!TAILQ_EMPTY(&line))
        event_active(dispatcher, 0, 0);
}

static void refuse(Task *task, const char *overload)
{
    Tenant *tenant = task->tenant;
    tenant->usage.refusals++;
    if (!tenant->is_leaving)
        task->refuse(task, REFUSED_OVERLOAD, overload);
    else
        task->refuse(task, REFUSED_CLOSING, tenant_leaving_reason());
}

void admission_resubmit(Task *task, bool goes_first)
{
    if (task->tenant->is_leaving) {
        refuse(task, NULL);
        return;
    }
    task->deadline = monotonic_now() + service.config.queue_time;
    enqueue(task, goes_first ? TAILQ_FIRST(&task->tenant->waiting) : NULL);
    admission_wake();
}

bool admission_try(Task *task)
{
    return !next_of(task->tenant) && has_place(task->tenant, task->is_run) && try_start(task);
}

bool admission_has_free_place(Tenant *tenant)
{
    return tenant ? !next_of(tenant) && has_place(tenant, false) : in_progress < service.config.concurrency;
}

void admission_submit(Task *task)
{
    Tenant *tenant = task->tenant;
    if (admission_try(task))
        return;
    /* Work that would be in progress, if its node had its share of the budget yet, does not count as queued. */
    uint64_t places = tenant->quotas.concurrency - MIN(tenant->used.concurrency, tenant->quotas.concurrency);
    if (tenant->used.queue >= tenant->quotas.queue + (shares_are_awaited(tenant) ? places : 0))
        refuse(task, "the tenant's queue is full");
    else
        admission_resubmit(task, false);
}

bool admission_has_room(const Tenant *tenant, bool is_run)
{
    return tenant->used.queue < tenant->quotas.queue || (tenant->used.queue == 0 && has_place(tenant, is_run));
}

void admission_release(Tenant *tenant, bool is_run)
{
    count_place(tenant, is_run, (uint64_t)-1);
    admission_wake();
}

void admission_expire(void)
{
    uint64_t now = monotonic_now();
    for (Tenant *tenant = TAILQ_FIRST(&line), *next_tenant; tenant; tenant = next_tenant) {
        next_tenant = TAILQ_NEXT(tenant, in_line);
        for (Task *task = TAILQ_FIRST(&tenant->waiting), *next; task; task = next) {
            next = TAILQ_NEXT(task, in_queue);
            if (tenant->is_leaving || (!task->is_patient && now >= task->deadline)) {
                dequeue(task);
                refuse(task, "it waited too long for a worker");
            }
        }
    }
    admission_wake();
}

bool admission_is_idle(void)
{
    return in_progress == 0 && TAILQ_EMPTY(&line);
}

#include "supervisor/service/errands.h"

#include "supervisor/process.h"
#include "supervisor/service/service.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { PAUSE_MILLISECONDS = 100 };

/* It guards the lanes and the two variables after it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ErrandQueue finished = STAILQ_HEAD_INITIALIZER(finished);
static uint64_t last_call; /* 0 until errands_finish. */

static TAILQ_HEAD(, Errand) asked = TAILQ_HEAD_INITIALIZER(asked);
static Lane *lanes;
static int bell;
static struct event *listener;

static Errand *copy_of(const Errand *plan)
{
    Errand *errand = checked_allocate(sizeof *errand);
    *errand = *plan;
    return errand;
}

static void hand_back(Errand *errand)
{
    if (STAILQ_EMPTY(&finished))
        eventfd_write(bell, 1);
    STAILQ_INSERT_TAIL(&finished, errand, in_queue);
}

/* It has the lock, but not while the work runs. */
static void perform(Errand *errand)
{
    errand->status = FAIL(&errand->problem, STATUS_UNREACHABLE, "the store took too long over earlier work");
    uint64_t now = monotonic_now();
    if ((last_call && now > last_call) || (errand->patience && now > errand->deadline))
        return;
    for (bool again = true; again; again &= !last_call) {
        pthread_mutex_unlock(&lock);
        errand->status = errand->work(errand);
        again = errand->status == STATUS_UNREACHABLE && monotonic_now() < errand->deadline;
        if (again)
            poll(NULL, 0, PAUSE_MILLISECONDS);
        pthread_mutex_lock(&lock);
    }
}

static void *run_lane(void *argument)
{
    Lane *lane = argument;
    pthread_mutex_lock(&lock);
    for (Errand *errand; (errand = STAILQ_FIRST(&lane->waiting)) || !last_call;) {
        if (!errand) {
            pthread_cond_wait(&lane->has_errand, &lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&lane->waiting, in_queue);
        perform(errand);
        lane->unfinished--;
        hand_back(errand);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void add_thread(Lane *lane)
{
    sigset_t all;
    pthread_attr_t attributes;
    sigfillset(&all);
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setsigmask_np(&attributes, &all) == 0);
    if (pthread_create(&lane->threads[lane->thread_count], &attributes, run_lane, lane) == 0 &&
        lane->thread_count++ == 0) {
        lane->next = lanes;
        lanes = lane;
    }
    pthread_attr_destroy(&attributes);
}

void errand_start(Lane *lane, Errand plan)
{
    Errand *errand = copy_of(&plan);
    errand->deadline = monotonic_now() + errand->patience;
    if (errand->asker)
        TAILQ_INSERT_TAIL(&asked, errand, in_asked);
    pthread_mutex_lock(&lock);
    if (lane->thread_count <= lane->unfinished && lane->thread_count < MIN(lane->most_threads, COUNT_OF(lane->threads)))
        add_thread(lane);
    if (lane->thread_count > 0) {
        lane->unfinished++;
        STAILQ_INSERT_TAIL(&lane->waiting, errand, in_queue);
    } else {
        errand->status = FAIL(&errand->problem, STATUS_UNREACHABLE, "the service cannot start another thread");
        hand_back(errand);
    }
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&lane->has_errand);
}

void errand_post(Errand plan)
{
    Errand *errand = copy_of(&plan);
    pthread_mutex_lock(&lock);
    hand_back(errand);
    pthread_mutex_unlock(&lock);
}

static void conclude_all(evutil_socket_t descriptor, short what, void *argument)
{
    eventfd_t rings;
    ErrandQueue batch = STAILQ_HEAD_INITIALIZER(batch);
    eventfd_read(bell, &rings);
    pthread_mutex_lock(&lock);
    STAILQ_CONCAT(&batch, &finished);
    pthread_mutex_unlock(&lock);
    for (Errand *errand = STAILQ_FIRST(&batch), *next; errand; errand = next) {
        next = STAILQ_NEXT(errand, in_queue);
        if (errand->asker)
            TAILQ_REMOVE(&asked, errand, in_asked);
        if (errand->done && !last_call)
            errand->done(errand->owner, errand);
        json_decref(errand->order);
        json_decref(errand->answer);
        buffer_free(&errand->bytes);
        free(errand);
    }
}

void errands_wait(void)
{
    poll(&(struct pollfd){.fd = bell, .events = POLLIN}, 1, PAUSE_MILLISECONDS);
    conclude_all(bell, EV_READ, NULL);
}

void errands_abandon(const Tenant *asker)
{
    for (Errand *errand = TAILQ_FIRST(&asked); errand;) {
        if (errand->asker != asker) {
            errand = TAILQ_NEXT(errand, in_asked);
            continue;
        }
        Errand stand_in = {.order = errand->order};
        stand_in.status = FAIL(&stand_in.problem, STATUS_UNREACHABLE, "%s", tenant_leaving_reason());
        TAILQ_REMOVE(&asked, errand, in_asked);
        errand->done(errand->owner, &stand_in);
        errand->asker = NULL;
        errand->done = NULL;
        errand = TAILQ_FIRST(&asked);
    }
}

void errands_open(void)
{
    bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    listener = event_new(service.events, bell, EV_READ | EV_PERSIST, conclude_all, NULL);
    CHECK(bell >= 0 && listener && event_add(listener, NULL) == 0);
}

void errands_finish(void)
{
    pthread_mutex_lock(&lock);
    last_call = monotonic_now() + SECOND;
    pthread_mutex_unlock(&lock);
    for (Lane *lane = lanes; lane; lane = lane->next) {
        pthread_cond_broadcast(&lane->has_errand);
        for (size_t index = 0; index < lane->thread_count; index++)
            pthread_join(lane->threads[index], NULL);
    }
}

void errands_close(void)
{
    conclude_all(bell, EV_READ, NULL);
    event_free(listener);
    close(bell);
}

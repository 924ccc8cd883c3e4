#include "supervisor/service/janitor.h"

#include "shared/text.h"
#include "supervisor/files/scratch.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

typedef struct Chore {
    char *path;
    int directory;
    STAILQ_ENTRY(Chore) in_queue;
} Chore;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static STAILQ_HEAD(, Chore) chores = STAILQ_HEAD_INITIALIZER(chores);
static bool is_finishing;

static pthread_t thread;
static bool has_thread;

static Chore *await_chore(void)
{
    pthread_mutex_lock(&lock);
    while (STAILQ_EMPTY(&chores) && !is_finishing)
        pthread_cond_wait(&changed, &lock);
    Chore *chore = STAILQ_FIRST(&chores);
    if (chore)
        STAILQ_REMOVE_HEAD(&chores, in_queue);
    pthread_mutex_unlock(&lock);
    return chore;
}

static void *do_chores(void *argument)
{
    for (Chore *chore; (chore = await_chore());) {
        scratch_remove(chore->path, chore->directory);
        free(chore->path);
        free(chore);
    }
    return NULL;
}

static bool start_thread(void)
{
    sigset_t all;
    pthread_attr_t attributes;
    sigfillset(&all);
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setsigmask_np(&attributes, &all) == 0);
    has_thread = pthread_create(&thread, &attributes, do_chores, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return has_thread;
}

void janitor_remove(const char *path, int directory)
{
    if (!has_thread && !start_thread()) { /* The user may be out of processes. */
        scratch_remove(path, directory);
        return;
    }
    Chore *chore = checked_allocate(sizeof *chore);
    *chore = (Chore){.path = text_copy(path), .directory = directory};
    pthread_mutex_lock(&lock);
    STAILQ_INSERT_TAIL(&chores, chore, in_queue);
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

void janitor_finish(void)
{
    if (!has_thread)
        return;
    pthread_mutex_lock(&lock);
    is_finishing = true;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
}

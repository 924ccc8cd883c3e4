#include "supervisor/network/lookup.h"

#include "shared/broker.h"
#include "shared/text.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_RUNNING = 16, MOST_REMEMBERED = 1024 };

typedef struct {
    char name[HOST_NAME_CAPACITY];
    int pipe;
} Task;

static atomic_int running;

/* The oldest pair makes way for the newest. Java looks a name up again after half a minute. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    struct in6_addr address;
    char name[HOST_NAME_CAPACITY];
} remembered[MOST_REMEMBERED];
static size_t remembered_count;

bool lookup_is_local(const char *name)
{
    return text_equal(name, "localhost") || text_ends_with(name, ".localhost");
}

bool lookup_next_name(const struct in6_addr *address, size_t *cursor, char name[HOST_NAME_CAPACITY])
{
    bool found = false;
    pthread_mutex_lock(&lock);
    for (; !found && *cursor < MIN(remembered_count, MOST_REMEMBERED); ++*cursor) {
        found = IN6_ARE_ADDR_EQUAL(&remembered[*cursor].address, address);
        if (found)
            memcpy(name, remembered[*cursor].name, HOST_NAME_CAPACITY);
    }
    pthread_mutex_unlock(&lock);
    return found;
}

static void remember(const char *name, const struct in6_addr *address)
{
    char known[HOST_NAME_CAPACITY];
    for (size_t cursor = 0; lookup_next_name(address, &cursor, known);)
        if (text_equal(known, name))
            return;
    pthread_mutex_lock(&lock);
    size_t slot = remembered_count++ % MOST_REMEMBERED;
    remembered[slot].address = *address;
    snprintf(remembered[slot].name, sizeof remembered[slot].name, "%s", name);
    pthread_mutex_unlock(&lock);
}

static Lookup look_up(const char *name)
{
    if (lookup_is_local(name))
        return (Lookup){.result = 1, .addresses = {network_map_ipv4((struct in_addr){htonl(INADDR_LOOPBACK)})}};
    struct addrinfo *found;
    int error = getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error != 0)
        return (Lookup){.result = error == EAI_AGAIN ? -EAGAIN : -ENOENT};
    Lookup lookup = {0};
    for (const struct addrinfo *next = found; next && (size_t)lookup.result < COUNT_OF(lookup.addresses);
         next = next->ai_next) {
        struct in6_addr *address = &lookup.addresses[lookup.result++];
        *address = next->ai_family == AF_INET ? network_map_ipv4(((struct sockaddr_in *)next->ai_addr)->sin_addr)
                                              : ((struct sockaddr_in6 *)next->ai_addr)->sin6_addr;
        remember(name, address);
    }
    freeaddrinfo(found);
    return lookup;
}

static void *run_task(void *argument)
{
    Task *task = argument;
    Lookup lookup = look_up(task->name);
    running--;
    ssize_t written = write(task->pipe, &lookup, sizeof lookup);
    (void)written; /* The guest may have stopped waiting. */
    close(task->pipe);
    free(task);
    return NULL;
}

int lookup_start(const char *name)
{
    int ends[2];
    if (running >= MOST_RUNNING)
        return -EAGAIN;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -errno;
    Task *task = checked_allocate(sizeof *task);
    snprintf(task->name, sizeof task->name, "%s", name);
    task->pipe = ends[1];
    running++;
    pthread_t thread;
    if (!lookup_is_local(name) && pthread_create(&thread, NULL, run_task, task) == 0)
        pthread_detach(thread);
    else
        run_task(task);
    return ends[0];
}

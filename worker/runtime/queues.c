/* Queues of threads, linked through the threads themselves. */
#include "worker/runtime/scheduler.h"

static void queue_insert(ThreadQueue *queue, Thread *thread, Thread *previous, Thread *next)
{
    ASSERT(!thread->queue);
    thread->queue = queue;
    thread->queue_previous = previous;
    thread->queue_next = next;
    *(previous ? &previous->queue_next : &queue->first) = thread;
    *(next ? &next->queue_previous : &queue->last) = thread;
}

void queue_append(ThreadQueue *queue, Thread *thread)
{
    queue_insert(queue, thread, queue->last, NULL);
}

void queue_prepend(ThreadQueue *queue, Thread *thread)
{
    queue_insert(queue, thread, NULL, queue->first);
}

void queue_leave(Thread *thread)
{
    Thread *previous = thread->queue_previous;
    Thread *next = thread->queue_next;
    *(previous ? &previous->queue_next : &thread->queue->first) = next;
    *(next ? &next->queue_previous : &thread->queue->last) = previous;
    thread->queue = NULL;
}

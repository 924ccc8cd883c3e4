/* epoll, eventfd and pipes: what selectors, asynchronous channels and the pollers of virtual threads are built on. */
#include "classlib-bridge/sun_nio_ch/selectors.h"

#include "classlib-bridge/io/kernel_memory.h"
#include "classlib-bridge/io/state.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/waits.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static Value add_stream(Thread *thread, StreamRole role, int kernel)
{
    if (kernel < 0)
        return throw_error(thread, IO_EXCEPTION, errno);
    int32_t number = guest_file_add(KIND_STREAM, kernel, O_RDWR, "");
    guest_file_find(number)->role = role;
    return int_value(number);
}

NATIVE(epoll_event_size)
{
    return int_value(sizeof(struct epoll_event));
}

NATIVE(epoll_events_offset)
{
    return int_value(offsetof(struct epoll_event, events));
}

NATIVE(epoll_data_offset)
{
    return int_value(offsetof(struct epoll_event, data));
}

NATIVE(epoll_new)
{
    int error = guest_files_reserve(thread, 1);
    return error < 0 ? throw_error(thread, IO_EXCEPTION, error)
                     : add_stream(thread, STREAM_SELECTOR, epoll_create1(EPOLL_CLOEXEC));
}

/* Events carry the number that Java knows. */
static int control(int32_t selector, int operation, int32_t number, uint32_t events)
{
    int epoll = guest_file_kernel(selector, -EINVAL);
    int target = guest_file_kernel(number, -EPERM);
    if (epoll < 0 || target < 0)
        return MIN(epoll, target);
    struct epoll_event event = {.events = events, .data.fd = number};
    return (int)kernel_result(epoll_ctl(epoll, operation, target, &event));
}

static void remember_early_interest(GuestFile *socket, int32_t selector, int operation, uint32_t events)
{
    EarlyInterest **link = &socket->early_interests;
    while (*link && (*link)->selector != selector)
        link = &(*link)->next;
    if (!*link)
        *link = memory_allocate(ARENA_NATIVE, sizeof **link);
    (*link)->selector = selector;
    (*link)->events = operation == EPOLL_CTL_DEL ? 0 : events;
}

void selectors_follow_socket(int32_t number)
{
    for (const EarlyInterest *early = guest_file_find(number)->early_interests; early; early = early->next) {
        if (early->events)
            control(early->selector, EPOLL_CTL_ADD, number, early->events);
    }
}

/* Returns an error number. */
NATIVE(epoll_control)
{
    int32_t selector = arguments[0].i;
    int operation = arguments[1].i;
    uint32_t events = (uint32_t)arguments[3].i;
    GuestFile *target = guest_file_find(arguments[2].i);
    /* Whoever registers checks next whether the channel is still open. */
    if (target && target->kind == KIND_ENDED)
        return NO_VALUE;
    int error = control(selector, operation, arguments[2].i, events);
    if (target && error == 0 && (target->kind == KIND_SOCKET ? !target->connect_started : target->role == STREAM_EVENT))
        remember_early_interest(target, selector, operation, events);
    return int_value(-error);
}

static int64_t collect_events(const Value *arguments)
{
    int epoll = guest_file_kernel(arguments[0].i, -EINVAL);
    return epoll < 0 ? epoll : kernel_result(epoll_wait(epoll, (void *)arguments[1].j, arguments[2].i, 0));
}

NATIVE(epoll_await)
{
    int32_t milliseconds = arguments[3].i;
    int64_t count = collect_events(arguments);
    if (count == 0 && milliseconds != 0 && !io_state->holds_threads &&
        guest_file_wait(thread, arguments[0].i, POLLIN, milliseconds)) {
        count = collect_events(arguments);
        /* Another thread ran first and took the cause away. The caller waits again for the time that is left. */
        if (count == 0)
            count = -EINTR;
    }
    if (count == 0 && milliseconds != 0 && io_state->holds_threads) {
        queue_append(&io_state->held_threads, thread);
        scheduler_suspend(thread, milliseconds < 0 ? NO_DEADLINE : deadline_after(nanos_from_millis(milliseconds)));
    }
    return count == -EINTR ? int_value(IO_STATUS_INTERRUPTED) : int_or_io_exception(thread, count);
}

NATIVE_CLASS("sun/nio/ch/EPoll", CONCURRENT_ROW("eventSize", "()I", CAPABILITY_COMPUTE, epoll_event_size),
             CONCURRENT_ROW("eventsOffset", "()I", CAPABILITY_COMPUTE, epoll_events_offset),
             CONCURRENT_ROW("dataOffset", "()I", CAPABILITY_COMPUTE, epoll_data_offset),
             CONCURRENT_ROW("create", "()I", CAPABILITY_STDIO, epoll_new),
             CONCURRENT_ROW("ctl", "(IIII)I", CAPABILITY_STDIO, epoll_control),
             CONCURRENT_ROW("wait", "(IJII)I", CAPABILITY_STDIO, epoll_await));

NATIVE(event_new)
{
    int error = guest_files_reserve(thread, 1);
    if (error < 0)
        return throw_error(thread, IO_EXCEPTION, error);
    return add_stream(thread, STREAM_EVENT, eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC));
}

NATIVE(event_set)
{
    uint64_t one = 1;
    return int_or_io_exception(thread,
                               guest_file_write(thread, arguments[0].i, bytes_at(&one, sizeof one), AT_POSITION));
}

NATIVE_CLASS("sun/nio/ch/EventFD", CONCURRENT_ROW("eventfd0", "()I", CAPABILITY_STDIO, event_new),
             CONCURRENT_ROW("set0", "(I)I", CAPABILITY_STDIO, event_set));

/* One read empties an eventfd, which is all that the library drains on Linux. */
NATIVE(event_drain)
{
    uint64_t value;
    int kernel = guest_file_kernel(arguments[0].i, -EINVAL);
    int64_t count = kernel < 0 ? kernel : kernel_result(read(kernel, &value, sizeof value));
    return count < 0 && count != -EAGAIN ? throw_error(thread, IO_EXCEPTION, count) : boolean_value(count > 0);
}

/* An asynchronous channel group wakes its threads through a pipe, with one byte for each. */
NATIVE(pipe_put_byte)
{
    uint8_t byte = (uint8_t)arguments[1].i;
    return int_or_io_exception(thread, guest_file_write(thread, arguments[0].i, bytes_at(&byte, 1), AT_POSITION));
}

NATIVE(pipe_take_byte)
{
    uint8_t byte;
    int kernel = guest_file_kernel(arguments[0].i, -EINVAL);
    int64_t count = kernel < 0 ? kernel : kernel_result(read(kernel, &byte, 1));
    return int_or_io_exception(thread, count == -EAGAIN ? 0 : count);
}

/* Returns the reading end in the high half and the writing end in the low half. */
NATIVE(pipe_new)
{
    int ends[2];
    int error = guest_files_reserve(thread, COUNT_OF(ends));
    if (error < 0 || pipe2(ends, O_NONBLOCK | O_CLOEXEC) < 0)
        return throw_error(thread, IO_EXCEPTION, error < 0 ? error : errno);
    int32_t source = guest_file_add(KIND_STREAM, ends[0], O_RDONLY, "");
    int32_t sink = guest_file_add(KIND_STREAM, ends[1], O_WRONLY, "");
    guest_file_find(source)->non_blocking = guest_file_find(sink)->non_blocking = !arguments[0].i;
    kernel_memory_charge_pipe(thread, guest_file_find(source));
    kernel_memory_charge_pipe(thread, guest_file_find(sink));
    return long_value((int64_t)source << 32 | sink);
}

NATIVE_CLASS("sun/nio/ch/IOUtil", CONCURRENT_ROW("drain", "(I)Z", CAPABILITY_STDIO, event_drain),
             CONCURRENT_ROW("write1", "(IB)I", CAPABILITY_STDIO, pipe_put_byte),
             CONCURRENT_ROW("drain1", "(I)I", CAPABILITY_STDIO, pipe_take_byte),
             CONCURRENT_ROW("makePipe", "(Z)J", CAPABILITY_STDIO, pipe_new));

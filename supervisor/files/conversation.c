#include "supervisor/files/conversation.h"

#include "supervisor/notice.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 10000 };

static int requests;
static int replies;
static volatile sig_atomic_t has_ticked;

/* The request that is being read. Only a long one can come in parts. */
static union {
    FileRequest header;
    uint8_t bytes[FILE_REQUEST_MAX_SIZE];
} incoming;
static size_t incoming_size;

/* This ends the wait for a request and no other call, and cannot come just too early to. A poll before each request
 * would do as well, but takes as long as the request. */
static void on_tick(int signal_number)
{
    (void)signal_number;
    int saved_errno = errno;
    fcntl(requests, F_SETFL, O_NONBLOCK);
    has_ticked = true;
    errno = saved_errno;
}

/* Returns our end. A worker that is gone needs no pipe. */
static int hand_over_pipe(size_t their_end)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || (!packet_send(BROKER_WORKER_SOCKET, "", 1, ends[their_end], MSG_DONTWAIT) &&
                                        errno != EPIPE && errno != ECONNRESET))
        notice_send_last(NOTICE_FAILURE, "the file broker cannot hand the worker a pipe");
    close(ends[their_end]);
    return ends[1 - their_end];
}

void conversation_open(void)
{
    requests = hand_over_pipe(1);
    replies = hand_over_pipe(0);
    CHECK(fcntl(replies, F_SETFL, O_NONBLOCK) == 0);
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL) == 0);
}

void conversation_set_ticking(bool wanted)
{
    static bool is_ticking;
    struct timeval interval = {.tv_usec = wanted ? TICK_MICROSECONDS : 0};
    if (wanted != is_ticking)
        CHECK(setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, NULL) == 0);
    is_ticking = wanted;
}

bool conversation_await(Reader *request)
{
    while (!has_ticked) {
        ssize_t size = read(requests, incoming.bytes + incoming_size, sizeof incoming.bytes - incoming_size);
        if (size < 0) /* A tick has come. */
            break;
        if (size == 0) {
            pause();
            continue;
        }
        incoming_size += (size_t)size;
        if (incoming_size < sizeof incoming.header || incoming_size > incoming.header.size ||
            incoming.header.size > sizeof incoming.bytes)
            notice_send_last(NOTICE_VIOLATION, "the worker sent the file broker a request of the wrong size");
        if (incoming_size == incoming.header.size) {
            *request = reader_of(incoming.bytes, incoming_size);
            incoming_size = 0;
            return true;
        }
    }
    has_ticked = false;
    fcntl(requests, F_SETFL, 0);
    return false;
}

static bool send_reply(const FileAnswer *answer, int descriptor)
{
    if (file_reply_is_packet(&incoming.header))
        return packet_send(BROKER_WORKER_SOCKET, &answer->reply, answer->size, descriptor, MSG_DONTWAIT);
    CHECK(answer->size <= PIPE_BUF);
    return write(replies, &answer->reply, answer->size) > 0;
}

void conversation_reply(const FileAnswer *answer)
{
    if (send_reply(answer, answer->descriptor))
        return;
    if (errno == EAGAIN)
        notice_send_last(NOTICE_VIOLATION, "the worker does not take the file broker's replies");
    /* Too many descriptors are in flight. Without its own, the worker gets EMFILE. */
    send_reply(answer, -1);
}

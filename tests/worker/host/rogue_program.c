/* A worker that breaks the protocol: `cordon run WAY SEED`, when it stands in for cordon-worker. The paths that it
 * names stay within the working directory that its test made, and it names no address. */
#include "tests/support/unit.h"
#include "worker/host/state.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static uint64_t seed;
static uint8_t noise[2 * MESSAGE_MAX_SIZE];

static size_t below(size_t bound)
{
    return unit_random(&seed) % bound;
}

static void pause_briefly(void)
{
    host_ring_supervisor();
    poll(NULL, 0, 1);
}

/* Any byte, but mostly the cursors and flags at the front. */
static void scribble(void)
{
    for (int round = 0; round < 20; round++) {
        host_printf(HOST_STDOUT, "round %d\n", round);
        ((uint8_t *)host_state.channel)[below(below(4) ? offsetof(Channel, ending.message) : sizeof(Channel))] =
            (uint8_t)below(256);
        pause_briefly();
    }
}

static void send_any_messages(void)
{
    for (int round = 0; round < 20; round++) {
        Ring *ring = below(2) ? &host_state.rings.requests : &host_state.rings.output;
        size_t size = below(2) ? 0 : below(below(2) ? 8 : sizeof noise);
        if (ring_push(ring, (uint32_t)below(MESSAGE_INPUT_END + 2), noise, size) == STATUS_OK && below(2))
            pause_briefly();
    }
}

static void end_with_nonsense(void)
{
    memcpy(&host_state.channel->ending, noise, sizeof(Ending));
    host_state.channel->ending.verdict = (uint32_t)below(VERDICT_COUNT + 2);
    host_state.channel->ended = 1;
    _exit(0);
}

static void send_broken_packet(void)
{
    int broker = below(2) ? host_file_pipes()->requests : DESCRIPTOR_NETWORK_BROKER;
    memset(noise, 0xff, sizeof(uint32_t)); /* No operation or size is this large. */
    CHECK(write(broker, noise, 1 + below(below(2) ? sizeof(NetworkRequest) : sizeof noise)) > 0);
    for (;;)
        pause_briefly();
}

static void append_any_path(Buffer *packet)
{
    static const char *const starts[] = {"box", "box", "box", "readable", "outside"};
    static const char *const names[] = {"x",          "y", "z", "kept", "..", ".", "../outside", "../outside/kept",
                                        "../readable"};
    const char *start = below(8) ? starts[below(COUNT_OF(starts))] : ".";
    buffer_append(packet, start, strlen(start));
    for (size_t depth = below(4) ? 1 : 2; depth > 0; depth--) {
        const char *name = names[below(COUNT_OF(names))];
        buffer_append(packet, "/", 1);
        buffer_append(packet, name, strlen(name));
    }
    buffer_append_string(packet, "");
}

/* Well-formed requests of every kind, with any flags. It writes to and prints whatever it manages to open. */
static void ask_for_anything(void)
{
    for (int round = 0; round < 3000; round++) {
        FileRequest request = {.operation = below(2) ? FILE_OPEN : (uint32_t)below(FILE_OPERATION_COUNT),
                               .flags = (int)(below(2) ? unit_random(&seed) : below(3) | O_CREAT * below(2)),
                               .mode = (uint32_t)unit_random(&seed) | 0700};
        Buffer packet = {0};
        BrokerReply reply;
        buffer_append(&packet, &request, sizeof request);
        append_any_path(&packet);
        append_any_path(&packet);
        FileRequest *whole = (FileRequest *)packet.bytes;
        whole->size = (uint32_t)packet.size;
        int file = host_ask_file_broker(whole, &reply);
        buffer_free(&packet);
        if (file < 0 || request.operation != FILE_OPEN)
            continue;
        char text[16] = "";
        if (read(file, text, sizeof text - 1) > 0)
            host_printf(HOST_STDOUT, "%s\n", text);
        if (write(file, "written", 7) > 0)
            host_printf(HOST_STDOUT, "wrote\n");
        close(file);
    }
}

/* With an even seed the replies come as packets. It lets the broker read one request at a time. */
static void ask_without_listening(void)
{
    struct {
        FileRequest request;
        char paths[2];
    } whole = {{.size = sizeof whole.request + sizeof whole.paths, .operation = seed % 2 ? FILE_STAT : FILE_OPEN}, ""};
    for (int requests = host_file_pipes()->requests;;) {
        CHECK(write(requests, &whole, whole.request.size) > 0);
        for (int unread = 1; unread > 0; sched_yield())
            CHECK(ioctl(requests, FIONREAD, &unread) == 0);
    }
}

/* The broker must go on measuring while it waits for the rest of a request. */
static void write_during_request(void)
{
    int files[] = {host_open("one", O_WRONLY | O_CREAT, 0600), host_open("two", O_WRONLY | O_CREAT, 0600)};
    CHECK(write(host_file_pipes()->requests, &(FileRequest){.size = PIPE_BUF}, sizeof(FileRequest)) > 0);
    for (size_t index = 0; index < COUNT_OF(files); index++)
        CHECK(write(files[index], noise, sizeof noise) > 0);
    poll(NULL, 0, -1);
}

static void flood(void)
{
    for (unsigned count = 0;; count++) {
        char *target = text_format("%u", count);
        host_deny(CAPABILITY_PROCESS, target);
        free(target);
    }
}

static void hang_up(void)
{
    for (int descriptor = 0; descriptor < DESCRIPTOR_COUNT; descriptor++)
        close(descriptor);
    poll(NULL, 0, -1);
}

int main(void)
{
    static const struct {
        const char *name;
        void (*misbehave)(void);
    } ways[] = {{"scribble", scribble},
                {"messages", send_any_messages},
                {"ending", end_with_nonsense},
                {"packet", send_broken_packet},
                {"files", ask_for_anything},
                {"deaf", ask_without_listening},
                {"unfinished", write_during_request},
                {"flood", flood},
                {"hang-up", hang_up}};
    const Job *job = host_start();
    seed = strtoull(job->arguments.items[0], NULL, 10);
    for (size_t index = 0; index < sizeof noise; index++)
        noise[index] = (uint8_t)below(256);
    for (size_t index = 0; index < COUNT_OF(ways); index++)
        if (text_equal(job->main, ways[index].name))
            ways[index].misbehave();
    host_finish(VERDICT_OK, 0, NULL, NULL);
}

#include "shared/ring.h"
#include "tests/support/unit.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAPACITY = 256, LARGEST = CAPACITY - sizeof(RingHeader) };

/* Message `number` is a function of its number, so that each side can make it. */
static size_t make_message(uint32_t number, uint8_t *bytes)
{
    uint64_t seed = number;
    size_t size = unit_random(&seed) % (LARGEST + 1);
    for (size_t index = 0; index < size; index++)
        bytes[index] = (uint8_t)(number + index);
    return size;
}

static Status push_message(Ring *ring, uint32_t number)
{
    uint8_t bytes[LARGEST];
    return ring_push(ring, number, bytes, make_message(number, bytes));
}

static Status pop_message(Ring *ring, uint32_t number)
{
    uint8_t expected[LARGEST];
    uint8_t actual[LARGEST];
    RingHeader header;
    TRY(ring_pop(ring, &header, actual, sizeof actual));
    size_t size = make_message(number, expected);
    return header.kind == number && header.size == size && memcmp(actual, expected, size) == 0 ? STATUS_OK
                                                                                               : STATUS_MALFORMED;
}

TEST(messages_arrive_whole_and_in_order_across_every_wrap)
{
    RingCursors cursors = {UINT64_MAX - 1000, UINT64_MAX - 1000};
    uint8_t *bytes = malloc(CAPACITY); /* Exact size, so ASan sees an overrun. */
    Ring producer = ring_attach(&cursors, bytes, CAPACITY);
    producer.position = cursors.produced;
    Ring consumer = producer;
    uint32_t pushed = 0;
    uint32_t popped = 0;
    for (uint64_t seed = 1; popped < 20000;) {
        if (unit_random(&seed) % 2) {
            Status status = push_message(&producer, pushed);
            CU_ASSERT_FATAL(status == STATUS_OK || (status == STATUS_FULL && pushed > popped));
            pushed += status == STATUS_OK;
        } else {
            CU_ASSERT_EQUAL(ring_is_empty(&consumer), pushed == popped);
            CU_ASSERT_EQUAL_FATAL(pop_message(&consumer, popped), pushed == popped ? STATUS_EMPTY : STATUS_OK);
            popped += pushed > popped;
        }
    }
    free(bytes);
}

TEST(messages_cross_between_processes)
{
    enum { COUNT = 300 };
    RingCursors *cursors = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    Ring ring = ring_attach(cursors, (uint8_t *)(cursors + 1), 8 * CAPACITY);
    pid_t child = fork();
    CU_ASSERT_FATAL(child >= 0);
    uint32_t number = 0;
    while (number < COUNT) {
        Status status = child == 0 ? push_message(&ring, number) : pop_message(&ring, number);
        if (status == STATUS_OK)
            number++;
        else if (status == STATUS_EMPTY || status == STATUS_FULL)
            sched_yield();
        else
            break;
    }
    if (child == 0)
        _exit(0);
    CU_ASSERT_EQUAL(number, COUNT);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    munmap(cursors, 4096);
}

/* Mostly near the truth, where a check that is off by one would show. */
static uint64_t nonsense_near(uint64_t truth, uint64_t *seed)
{
    return unit_random(seed) % 8 ? truth + unit_random(seed) % (4 * CAPACITY) - 2 * CAPACITY : unit_random(seed);
}

TEST(a_producer_that_writes_nonsense_cannot_overrun_the_consumer)
{
    uint8_t *bytes = malloc(CAPACITY);
    size_t accepted = 0;
    for (uint64_t round = 0; round < 50000; round++) {
        uint64_t seed = round;
        RingCursors cursors = {0};
        Ring ring = ring_attach(&cursors, bytes, CAPACITY);
        uint64_t before = ring.position = unit_random(&seed);
        for (size_t index = 0; index < CAPACITY; index++)
            bytes[index] = unit_random(&seed) % 4 ? 0 : (uint8_t)unit_random(&seed);
        cursors.produced = nonsense_near(before, &seed);
        cursors.consumed = unit_random(&seed);
        size_t capacity = 1 + unit_random(&seed) % CAPACITY;
        uint8_t *payload = malloc(capacity);
        RingHeader header;
        if (ring_pop(&ring, &header, payload, capacity) == STATUS_OK) {
            accepted++;
            CU_ASSERT(header.size <= capacity && ring.position - before == sizeof header + header.size);
            CU_ASSERT(ring.position - before <= cursors.produced - before && cursors.produced - before <= CAPACITY);
        } else {
            CU_ASSERT_EQUAL(ring.position, before);
        }
        free(payload);
    }
    CU_ASSERT(accepted > 1000);
    free(bytes);
}

TEST(a_consumer_that_writes_nonsense_cannot_overrun_the_producer)
{
    uint8_t *bytes = malloc(CAPACITY);
    RingCursors cursors = {0};
    Ring ring = ring_attach(&cursors, bytes, CAPACITY);
    uint64_t seed = 2;
    for (uint32_t round = 0; round < 50000; round++) {
        uint64_t consumed = nonsense_near(ring.position, &seed);
        cursors.consumed = consumed;
        cursors.produced = unit_random(&seed);
        bool possible = ring.position - consumed <= CAPACITY;
        Status status = push_message(&ring, round);
        CU_ASSERT_EQUAL(status != STATUS_PROTOCOL, possible);
        CU_ASSERT(status != STATUS_OK || ring.position - consumed <= CAPACITY);
    }
    free(bytes);
}

#include "supervisor/service/cluster/letters.h"

#include "supervisor/process.h"
#include "supervisor/service/cluster/cluster.h"
#include "supervisor/service/service.h"

#include <inttypes.h>
#include <stdlib.h>

#define PART_SIZE (512 * KIB)
#define LARGEST_BODY (32 * MIB)

typedef struct Partial {
    char *from;
    Buffer body;
    uint64_t deadline;
    TAILQ_ENTRY(Partial) in_all;
} Partial;

static TAILQ_HEAD(, Partial) partials = TAILQ_HEAD_INITIALIZER(partials);

Subject letters_address(uint64_t exchange)
{
    return subject_of("%s.node.%s.%" PRIu64, service.config.nats_name, cluster_node(), exchange);
}

static Status send_parts(Errand *errand)
{
    json_t *head = json_copy(json_object_get(errand->order, "head"));
    Reader rest = reader_of_buffer(&errand->bytes);
    Status status;
    do {
        Reader part;
        Buffer message = {0};
        json_object_set_new(head, "offset", json_integer((json_int_t)(errand->bytes.size - rest.left)));
        CHECK(reader_slice(&rest, MIN(rest.left, PART_SIZE), &part) == STATUS_OK);
        json_object_set_new(head, "is_last", json_boolean(rest.left == 0));
        char *text = json_dumps(head, JSON_COMPACT);
        CHECK(text);
        buffer_append_string(&message, text);
        buffer_append(&message, part.next, part.left);
        status = connection_send(document_text(errand->order, "to"), document_text(errand->order, "from"),
                                 reader_of_buffer(&message), &errand->problem);
        buffer_free(&message);
        free(text);
    } while (status == STATUS_OK && rest.left > 0);
    json_decref(head);
    return status;
}

void letter_send(const char *to, const char *from, json_t *head, Buffer body)
{
    json_t *order = json_pack("{ss ss so}", "to", to, "from", from, "head", head);
    errand_start(&sending_lane, (Errand){.work = send_parts, .order = order, .bytes = body});
}

static void drop(Partial *partial)
{
    TAILQ_REMOVE(&partials, partial, in_all);
    buffer_free(&partial->body);
    free(partial->from);
    free(partial);
}

/* The parts that came before from this sender. */
static Buffer take_partial(const char *from)
{
    Partial *partial;
    TAILQ_FOREACH(partial, &partials, in_all) {
        if (text_equal(partial->from, from)) {
            Buffer body = partial->body;
            partial->body = (Buffer){0};
            drop(partial);
            return body;
        }
    }
    return (Buffer){0};
}

bool letter_receive(Errand *errand, Letter *letter)
{
    const char *text;
    Reader rest = reader_of_buffer(&errand->bytes);
    *letter = (Letter){.exchange = strtoull(strrchr(document_text(errand->order, "subject"), '.') + 1, NULL, 10),
                       .from = document_text(errand->order, "reply")};
    if (json_is_true(json_object_get(errand->order, "is_undelivered")))
        return true;
    if (!letter->from || rest.left == 0 || reader_string(&rest, &text) != STATUS_OK)
        return false;
    letter->head = json_loads(text, 0, NULL);
    letter->body = take_partial(letter->from);
    bool is_next = json_is_object(letter->head) &&
                   document_integer(letter->head, "offset") == (int64_t)letter->body.size &&
                   letter->body.size <= LARGEST_BODY;
    buffer_append(&letter->body, rest.next, rest.left);
    if (is_next && json_is_true(json_object_get(letter->head, "is_last")))
        return true;
    if (is_next) {
        Partial *partial = checked_allocate(sizeof *partial);
        *partial =
            (Partial){text_copy(letter->from), letter->body, .deadline = monotonic_now() + service.config.nats_time};
        TAILQ_INSERT_TAIL(&partials, partial, in_all);
        letter->body = (Buffer){0};
    }
    letter_free(letter);
    return false;
}

void letter_free(Letter *letter)
{
    json_decref(letter->head);
    buffer_free(&letter->body);
}

void letters_expire(void)
{
    uint64_t now = monotonic_now();
    for (Partial *partial = TAILQ_FIRST(&partials), *next; partial && now >= partial->deadline; partial = next) {
        next = TAILQ_NEXT(partial, in_all);
        drop(partial);
    }
}

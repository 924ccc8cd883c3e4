/* cordon event. */
#include "supervisor/service/client/commands.h"

#include <stdlib.h>

Status client_event_send(const Words *words, Problem *problem)
{
    Answer answer;
    Status status = client_send_payload(words, "events", &answer, problem);
    if (status == STATUS_OK)
        puts(answer.request_id);
    answer_free(&answer);
    return status;
}

Status client_each_event(const char *path, EventVisitor visit, void *argument, Problem *problem)
{
    Status status = STATUS_OK;
    long long after = 0;
    do {
        json_t *page;
        TRY(client_call(EVHTTP_REQ_GET, NULL, &page, problem, "%safter=%lld", path, after));
        const json_t *events = json_object_get(page, "events");
        for (size_t index = 0; status == STATUS_OK && index < json_array_size(events); index++)
            status = visit(json_array_get(events, index), argument, problem);
        after = cell_number(page, "next");
        json_decref(page);
    } while (status == STATUS_OK && after > 0);
    return status;
}

static Status print_letter(json_t *letter, void *argument, Problem *problem)
{
    char *line = text_format("%-8lld %-24s %-36s %-24s %s", cell_number(letter, "id"), cell_text(letter, "function"),
                             cell_text(letter, "request_id"), cell_text(letter, "accepted"),
                             cell_text(json_object_get(letter, "report"), "message"));
    client_print_text(stdout, line);
    free(line);
    return STATUS_OK;
}

Status client_event_dead(const Words *words, Problem *problem)
{
    printf("%-8s %-24s %-36s %-24s %s\n", "ID", "FUNCTION", "REQUEST", "ACCEPTED", "FAILURE");
    return client_each_event("/v1/dead-letters?", print_letter, NULL, problem);
}

Status client_event_retry(const Words *words, Problem *problem)
{
    return client_call(EVHTTP_REQ_POST, NULL, NULL, problem, "/v1/dead-letters/%s/retry", words->names.items[0]);
}

Status client_event_remove(const Words *words, Problem *problem)
{
    return client_call(EVHTTP_REQ_DELETE, NULL, NULL, problem, "/v1/dead-letters/%s", words->names.items[0]);
}

/* cordon dump. */
#include "supervisor/service/client/commands.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void print_summary(json_t *summary)
{
    json_t *parts = json_object_get(summary, "memory_bytes");
    printf("%14s  %s\n", "BYTES", "PART");
    for (void *next = json_object_iter(parts); next; next = json_object_iter_next(parts, next)) {
        printf("%14lld  ", cell_number(parts, json_object_iter_key(next)));
        client_print_text(stdout, json_object_iter_key(next));
    }
    const json_t *classes = json_object_get(summary, "largest_classes");
    printf("\n%14s %12s  %s\n", "BYTES", "INSTANCES", "CLASS");
    for (size_t index = 0; index < json_array_size(classes); index++) {
        const json_t *class = json_array_get(classes, index);
        printf("%14lld %12lld  ", cell_number(class, "bytes"), cell_number(class, "instances"));
        client_print_text(stdout, cell_text(class, "class"));
    }
}

static Status fetch(const char *name, const char *path, FILE *file, Problem *problem)
{
    Answer answer;
    char *route = text_format("/v1/functions/%s/dump", name);
    Status status = client_exchange(EVHTTP_REQ_POST, route, (Reader){0}, &answer, problem);
    if (status == STATUS_OK)
        status = client_check(&answer, problem);
    if (status == STATUS_OK && (fwrite(answer.body.bytes, answer.body.size, 1, file) != 1 || fflush(file) != 0))
        status = FAIL(problem, STATUS_SYSTEM, "cannot write %s: %m", path);
    if (status == STATUS_OK) {
        print_summary(answer.summary);
        printf("\nwrote %zu bytes to %s\n", answer.body.size, path);
    }
    answer_free(&answer);
    free(route);
    return status;
}

/* As jmap does, it replaces no file, and keeps the dump from other users. */
Status client_dump(const Words *words, Problem *problem)
{
    const char *name = words->names.items[0];
    char *path = words_value(words, "--file") ? text_copy(words_value(words, "--file")) : text_format("%s.hprof", name);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    Status status = file ? fetch(name, path, file, problem) : FAIL(problem, STATUS_SYSTEM, "cannot make %s: %m", path);
    if (file)
        fclose(file);
    if (file && status != STATUS_OK)
        unlink(path);
    free(path);
    return status;
}

/* cordon import. It reads the export twice, so that nothing of a damaged one is sent. */
#include "supervisor/service/client/commands.h"
#include "supervisor/service/client/export.h"
#include "supervisor/service/tenants.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    bool sends;
    long long lines; /* That are not blank. */
    bool has_ended;
} Pass;

static Status take_file(const Pass *pass, const json_t *entry, Problem *problem)
{
    Buffer bytes = {0};
    Status status = base64_decode(document_bytes(json_object_get(entry, "base64")), &bytes);
    if (status != STATUS_OK || !text_equal(digest_of(reader_of_buffer(&bytes)).text, cell_text(entry, "name")))
        status = FAIL(problem, STATUS_MALFORMED, "the file's bytes do not match its digest");
    else if (pass->sends)
        status = client_upload_for(cell_text(entry, "tenant"), reader_of_buffer(&bytes), problem);
    buffer_free(&bytes);
    return status;
}

static Status take_entry(Pass *pass, json_t *entry, Problem *problem)
{
    const char *kind = cell_text(entry, "kind");
    if (pass->lines == 1 && !text_equal(kind, EXPORT_MARK))
        return FAIL(problem, STATUS_MALFORMED, "this is no file of 'cordon export'");
    if (pass->lines == 1 && cell_number(entry, "format") > EXPORT_FORMAT)
        return FAIL(problem, STATUS_MALFORMED, "it has format %lld, from a newer Cordon; this one reads format %d",
                    cell_number(entry, "format"), EXPORT_FORMAT);
    if (pass->lines == 1)
        return STATUS_OK;
    if (pass->has_ended || (text_equal(kind, "end") && cell_number(entry, "entries") != pass->lines - 2))
        return FAIL(problem, STATUS_MALFORMED, "lines have been lost or added");
    pass->has_ended = text_equal(kind, "end");
    if (pass->has_ended)
        return STATUS_OK;
    TRY(name_check(cell_text(entry, "tenant"), problem));
    if (text_equal(kind, "file"))
        return take_file(pass, entry, problem);
    return pass->sends ? client_call(EVHTTP_REQ_POST, json_incref(entry), NULL, problem, "/v1/import") : STATUS_OK;
}

/* It also writes what it reads to `copy`, unless that is NULL. */
static Status read_through(FILE *file, const char *name, FILE *copy, bool sends, Problem *problem)
{
    Pass pass = {.sends = sends};
    char *line = NULL;
    size_t capacity = 0;
    Status status = STATUS_OK;
    for (ssize_t size; status == STATUS_OK && (size = getline(&line, &capacity, file)) > 0;) {
        json_t *entry = NULL;
        if (!line[strspn(line, " \t\r\n")])
            continue;
        pass.lines++;
        status = json_parse_object(line, (size_t)size, &entry, problem);
        if (status == STATUS_OK || pass.lines == 1)
            status = take_entry(&pass, entry, problem);
        if (status == STATUS_OK && copy && fwrite(line, (size_t)size, 1, copy) != 1)
            status = FAIL(problem, STATUS_SYSTEM, "cannot write a temporary file: %m");
        if (status != STATUS_OK)
            problem_describe(problem, "%s, line %lld: %s", name, pass.lines, problem->text);
        json_decref(entry);
    }
    free(line);
    if (status == STATUS_OK && ferror(file))
        return FAIL(problem, STATUS_SYSTEM, "%s: %m", name);
    if (status == STATUS_OK && !pass.has_ended)
        return FAIL(problem, STATUS_MALFORMED, "%s is cut short", name);
    return status;
}

static Status import_from(FILE *file, const char *name, Problem *problem)
{
    off_t start = ftello(file);
    FILE *copy = start < 0 ? tmpfile() : NULL; /* Of a pipe. */
    if (start < 0 && !copy)
        return FAIL(problem, STATUS_SYSTEM, "cannot make a temporary file: %m");
    Status status = read_through(file, name, copy, false, problem);
    if (status == STATUS_OK && fseeko(copy ? copy : file, MAX(start, 0), SEEK_SET) != 0)
        status = FAIL(problem, STATUS_SYSTEM, "cannot read %s again: %m", name);
    if (status == STATUS_OK)
        status = read_through(copy ? copy : file, name, NULL, true, problem);
    if (copy)
        fclose(copy);
    return status;
}

Status client_import(const Words *words, Problem *problem)
{
    if (!words->file && isatty(STDIN_FILENO))
        return FAIL(problem, STATUS_MALFORMED, "name a file, or redirect stdin");
    if (!words->file)
        return import_from(stdin, "stdin", problem);
    FILE *file = fopen(words->file, "re");
    if (!file)
        return FAIL(problem, STATUS_SYSTEM, "%s: %m", words->file);
    Status status = import_from(file, words->file, problem);
    fclose(file);
    return status;
}

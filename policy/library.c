#include "policy/library.h"

#include "shared/path.h"
#include "shared/text.h"

#include <ctype.h>

static size_t path_length(const char *entry)
{
    const char *pin = strstr(entry, LIBRARY_PIN);
    return pin ? (size_t)(pin - entry) : strlen(entry);
}

const char *library_digest(const char *entry)
{
    return text_after(entry + path_length(entry), LIBRARY_PIN);
}

char *library_path(const char *entry)
{
    return text_format("%.*s", (int)path_length(entry), entry);
}

bool library_has_path(const char *entry, const char *path)
{
    return text_after(entry, path) == entry + path_length(entry);
}

Status library_parse(const char *text, const char *base, char **entry, Problem *problem)
{
    const char *digest = library_digest(text);
    if (digest && (strspn(digest, "0123456789abcdefABCDEF") != LIBRARY_DIGEST_LENGTH || digest[LIBRARY_DIGEST_LENGTH]))
        return FAIL(problem, STATUS_MALFORMED, "a SHA-256 is %d hexadecimal digits, and '%s' is not",
                    LIBRARY_DIGEST_LENGTH, digest);
    *entry = path_absolute(base, text);
    for (char *next = *entry + path_length(*entry); *next; next++)
        *next = (char)tolower((uint8_t)*next);
    return STATUS_OK;
}

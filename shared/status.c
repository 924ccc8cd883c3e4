#include "shared/status.h"

#include <stdarg.h>
#include <stdio.h>

const char *status_text(Status status)
{
#define AS_TEXT(name, text) text,
    static const char *const texts[] = {STATUSES(AS_TEXT)};
#undef AS_TEXT
    return texts[status];
}

void problem_describe(Problem *problem, const char *format, ...)
{
    Problem next; /* An argument may be the old text, which the caller is giving a context. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *problem = next;
}

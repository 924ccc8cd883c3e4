#include "shared/status.h"

#include <stdarg.h>
#include <stdio.h>

void problem_describe(Problem *problem, const char *format, ...)
{
    Problem next; /* An argument may be the old text, which the caller is giving a context. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *problem = next;
}

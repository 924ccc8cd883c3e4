/* GET /console: the files of the page, which are inside the program. They hold no data, and so need no token. */
#include "supervisor/service/api/routes.h"

#define FOLDER "supervisor/service/console/page/"
#define SCRIPT "text/javascript; charset=utf-8"

/* The page's own files and requests, and nothing else. With no trusted type, a browser parses no text as markup. */
#define CONTENT_POLICY                                                                                  \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "     \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; " \
    "trusted-types 'none'"

/* The Makefile tells the assembler where Chart.js is.
 *
 *    symbol, folder, name, type */
#define FILES(X)                                               \
    X(index, FOLDER, "index.html", "text/html; charset=utf-8") \
    X(style, FOLDER, "console.css", "text/css; charset=utf-8") \
    X(icon, FOLDER, "icon.svg", "image/svg+xml")               \
    X(api, FOLDER, "api.js", SCRIPT)                           \
    X(charts, FOLDER, "charts.js", SCRIPT)                     \
    X(console, FOLDER, "console.js", SCRIPT)                   \
    X(elements, FOLDER, "elements.js", SCRIPT)                 \
    X(format, FOLDER, "format.js", SCRIPT)                     \
    X(lists, FOLDER, "lists.js", SCRIPT)                       \
    X(runner, FOLDER, "runner.js", SCRIPT)                     \
    X(library, "", "chart.min.js", SCRIPT)

#define EMBED(symbol, folder, name, type)                                                        \
    __asm__(".pushsection .rodata\npage_" #symbol ": .incbin \"" folder name "\"\npage_" #symbol \
            "_end:\n.popsection");                                                               \
    extern const uint8_t page_##symbol[], page_##symbol##_end[];
FILES(EMBED)

#define AS_ROW(symbol, folder, name, type) {name, type, page_##symbol, page_##symbol##_end},
static const struct {
    const char *name;
    const char *type;
    const uint8_t *start;
    const uint8_t *end;
} files[] = {FILES(AS_ROW)};

static void send_file(Request *request, const char *name)
{
    for (size_t index = 0; index < COUNT_OF(files); index++) {
        if (!text_equal(name, files[index].name))
            continue;
        reply_add_header(request, "Content-Security-Policy", CONTENT_POLICY);
        reply_add_header(request, "Cross-Origin-Opener-Policy", "same-origin");
        reply_add_header(request, "Referrer-Policy", "no-referrer");
        reply_add_header(request, "Cache-Control", "no-cache");
        reply_bytes(request, CODE_OK, files[index].type,
                    reader_of(files[index].start, (uintptr_t)files[index].end - (uintptr_t)files[index].start));
        return;
    }
    reply_error(request, CODE_NOT_FOUND, "the console has no such file");
}

void api_console(Request *request)
{
    send_file(request, "index.html");
}

void api_console_file(Request *request)
{
    send_file(request, request->names.items[0]);
}

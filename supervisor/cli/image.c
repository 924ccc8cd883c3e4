/* cordon image. */
#include "supervisor/cli/commands.h"
#include "supervisor/images/library.h"
#include "supervisor/outcome.h"

#include <stdio.h>

static const char usage[] = "usage: cordon image prepare    make the images of the JDK anew\n";

static Status prepare(const Site *site, Problem *problem)
{
    char version[32];
    TRY(site_check_jdk(site, version, sizeof version, problem));
    TRY(library_image_make(site, IMAGE_BOOT, problem));
    return library_image_make(site, IMAGE_COMPILER, problem);
}

int command_image(const Site *site, int count, char **words)
{
    bool wants_help = count == 1 && text_equal(words[0], "--help");
    if (count != 1 || !text_equal(words[0], "prepare")) {
        fputs(usage, wants_help ? stdout : stderr);
        return wants_help ? 0 : EXIT_INTERNAL;
    }
    Problem problem;
    if (prepare(site, &problem) == STATUS_OK)
        return 0;
    fprintf(stderr, "cordon: %s\n", problem.text);
    return EXIT_INTERNAL;
}

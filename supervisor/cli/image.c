/* cordon image. */
#include "supervisor/cli/commands.h"
#include "supervisor/images/library.h"
#include "supervisor/outcome.h"

#include <stdio.h>

static const char usage[] =
    "usage: cordon image create OUT [--warmup INPUT]... [run's options] PROGRAM [arguments]\n"
    "         Runs the program, once for each INPUT as its stdin, and saves the classes that it loaded and the code\n"
    "         that was compiled for it. 'cordon run --image OUT' starts from there.\n"
    "       cordon image prepare\n"
    "         Makes the images of the JDK anew.\n";

static Status prepare(const Site *site, Problem *problem)
{
    char version[32];
    TRY(site_check_jdk(site, version, sizeof version, problem));
    TRY(library_image_make(site, IMAGE_BOOT, problem));
    return library_image_make(site, IMAGE_COMPILER, problem);
}

int command_image(const Site *site, int count, char **words)
{
    if (count > 1 && text_equal(words[0], "create") && words[1][0] != '-')
        return command_run_for_image(site, words[1], count - 2, words + 2);
    bool wants_help = count > 0 && count <= 2 && text_equal(words[count - 1], "--help");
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

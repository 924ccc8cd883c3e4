/* Reads the output of `jimage list`, then parses and verifies every class of the JDK as if it were a guest's.
 * Prints how long each stage took. */
#include "shared/text.h"
#include "tests/worker/classfile/jdk_classes.h"

#include <stdio.h>
#include <time.h>

static double cpu_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void read_names(StringList *modules, StringList *names)
{
    char word[1024];
    while (scanf("%1023s", word) == 1) {
        if (text_equal(word, "Module:") && scanf("%1023s", word) == 1) {
            string_list_add(modules, word);
        } else if (text_ends_with(word, ".class") && !text_equal(word, "module-info.class") && modules->count > 0) {
            *strrchr(word, '.') = '\0';
            string_list_add(names, word);
            jdk_declare(modules->items[modules->count - 1], word);
        }
    }
}

/* Returns how many classes failed. */
static size_t run_stage(const StringList *names, const char *stage, bool trusted, bool verifies)
{
    size_t failures = 0;
    size_t bytes = 0;
    double start = cpu_milliseconds();
    for (size_t i = 0; i < names->count; i++) {
        Pool pool = {.arena = ARENA_METADATA};
        ClassError error = {.message = "a class that it needs is missing"};
        Span span = jdk_class_bytes(names->items[i]);
        ParseOptions options = {.trusted = trusted, .vm_annotations = trusted, .enable_preview = true};
        ClassFile *file = classfile_parse(span, &options, &pool, &error);
        if (!file || (verifies && jdk_verify(file, &error, NULL) != VERIFY_ACCEPTED)) {
            printf("%s: %s\n", names->items[i], error.message);
            failures++;
        }
        if (file)
            classfile_release(file);
        pool_release(&pool);
        bytes += span.size;
    }
    printf("%-24s %zu classes, %zu MB, %.0f ms\n", stage, names->count, bytes / 1000000, cpu_milliseconds() - start);
    return failures;
}

int main(void)
{
    StringList modules = {0};
    StringList names = {0};
    jdk_open();
    read_names(&modules, &names);
    /* The first pass also loads the classes that the verifier asks for. */
    size_t failures = run_stage(&names, "load, parse and verify", false, true) +
                      run_stage(&names, "parse and verify", false, true) + run_stage(&names, "parse", false, false) +
                      run_stage(&names, "parse as trusted", true, false);
    bool passed = failures == 0 && names.count > 0;
    string_list_free(&names);
    string_list_free(&modules);
    return passed ? 0 : 1;
}

/* Reads the output of `jimage list`, then parses and verifies every class of the JDK as if it were a guest's. */
#include "shared/text.h"
#include "tests/worker/classfile/jdk_classes.h"

#include <stdio.h>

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

/* A trusted class is only parsed. */
static size_t count_failures(const StringList *names, bool trusted)
{
    size_t failures = 0;
    for (size_t i = 0; i < names->count; i++) {
        Pool pool = {.arena = ARENA_METADATA};
        ClassError error = {.message = "a class that it needs is missing"};
        Span span = jdk_class_bytes(names->items[i]);
        ParseOptions options = {.trusted = trusted, .vm_annotations = trusted, .enable_preview = true};
        ClassFile *file = classfile_parse(span, &options, &pool, &error);
        if (!file || (!trusted && jdk_verify(file, &error, NULL) != VERIFY_ACCEPTED)) {
            printf("%s: %s\n", names->items[i], error.message);
            failures++;
        }
        if (file)
            classfile_release(file);
        pool_release(&pool);
    }
    return failures;
}

int main(void)
{
    StringList modules = {0};
    StringList names = {0};
    jdk_open();
    read_names(&modules, &names);
    size_t failures = count_failures(&names, false) + count_failures(&names, true);
    bool passed = failures == 0 && names.count > 0;
    string_list_free(&names);
    string_list_free(&modules);
    return passed ? 0 : 1;
}

#include "tests/worker/classfile/jdk_classes.h"

#include "worker/classfile/key_map.h"
#include "worker/link/jimage.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_CLASSES = 50000 };

typedef struct Loaded {
    const char *module;
    const ClassFile *file;
    struct Loaded *super;
} Loaded;

typedef struct {
    Loaded *subject;
    LoadList *loads;
} Verification;

static Jimage image;
static KeyMap numbers;
static Loaded classes[MOST_CLASSES];
static uint32_t class_count;
static Pool pool = {.arena = ARENA_METADATA};

void jdk_open(void)
{
    if (image.base)
        return;
    char path[PATH_MAX];
    CHECK(getenv("CORDON_JDK"));
    snprintf(path, sizeof path, "%s/lib/modules", getenv("CORDON_JDK"));
    int descriptor = open(path, O_RDONLY);
    CHECK(descriptor >= 0);
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    CHECK(bytes != MAP_FAILED && !jimage_open(&image, bytes, size));
    memory_initialize(512 * MIB);
    CHECK(key_map_open(&numbers, MOST_CLASSES));
}

static Loaded *declared(const char *name)
{
    Symbol *symbol = symbol_find(name, strlen(name));
    uint32_t number = symbol ? *key_map_at(&numbers, metadata_id(symbol)) : 0;
    return number ? &classes[number] : NULL;
}

void jdk_declare(const char *module, const char *name)
{
    CHECK(++class_count < MOST_CLASSES);
    classes[class_count].module = module;
    *key_map_at(&numbers, metadata_id(symbol_of(name))) = class_count;
}

Span jdk_class_bytes(const char *name)
{
    const Loaded *known = declared(name);
    Span bytes;
    return jimage_find_class(&image, known ? known->module : "java.base", name, &bytes) == JIMAGE_FOUND ? bytes
                                                                                                        : (Span){0};
}

static Loaded *load_from_jdk(const char *name)
{
    Loaded *loaded = declared(name);
    if (loaded && loaded->file)
        return loaded;
    Span bytes = jdk_class_bytes(name);
    if (!bytes.data)
        return NULL;
    ClassError error;
    const ClassFile *file =
        classfile_parse(bytes, &(ParseOptions){.trusted = true, .enable_preview = true}, &pool, &error);
    if (!file)
        return NULL;
    if (!loaded)
        jdk_declare("java.base", name);
    loaded = declared(name);
    loaded->file = file;
    loaded->super = file->super_class ? load_from_jdk(classfile_symbol(file, file->super_class)->text) : NULL;
    return loaded;
}

static const Symbol *name_of(const Loaded *loaded)
{
    return classfile_symbol(loaded->file, loaded->file->this_class);
}

static void *load(void *context, Symbol *name)
{
    Verification *verification = context;
    if (name == name_of(verification->subject))
        return verification->subject;
    if (verification->loads) {
        char *text = verification->loads->text;
        snprintf(text + strlen(text), sizeof(LoadList) - strlen(text), "%s ", name->text);
    }
    return load_from_jdk(name->text);
}

static const ClassFile *file_of(void *context, void *loaded)
{
    return ((Loaded *)loaded)->file;
}

static void *superclass_of(void *context, void *loaded)
{
    return ((Loaded *)loaded)->super;
}

static size_t package_length(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? (size_t)(slash - name) : 0;
}

static bool in_same_package(void *context, void *loaded)
{
    const char *ours = name_of(((Verification *)context)->subject)->text;
    const char *theirs = name_of(loaded)->text;
    return package_length(ours) == package_length(theirs) && memcmp(ours, theirs, package_length(ours)) == 0;
}

VerifyResult jdk_verify(const ClassFile *file, ClassError *error, LoadList *loads)
{
    Loaded guest = {.file = file};
    Verification verification = {&guest, loads};
    const char *name = name_of(&guest)->text;
    /* A class of the JDK must be the one that its subclasses extend. */
    if (jdk_class_bytes(name).data == file->bytes.data)
        verification.subject = load_from_jdk(name);
    else if (file->super_class)
        guest.super = load_from_jdk(classfile_symbol(file, file->super_class)->text);
    if (file->super_class && !verification.subject->super)
        return VERIFY_LOAD_FAILED;
    return verify_class(file, &(VerifyContext){&verification, load, file_of, superclass_of, in_same_package}, error);
}

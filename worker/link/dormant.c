/* The dormant classes of a program image, and how a definition finds its own among them; see rewind.h. */
#include "worker/link/rewind.h"
#include "worker/link/state.h"

#include <string.h>
#include <zlib.h>

/* So many superclasses have a bit in `package_mates`. A deeper class is never woken. */
enum { MOST_GENERATIONS = 32 };

typedef struct {
    uint32_t key;           /* A hash of the class file, or the id of an array's component. */
    ClassId class;          /* Zero once it has been woken. */
    uint32_t package_mates; /* Which superclasses are in its run-time package; that decides what it overrides. */
    uint32_t order;         /* Of definition, more or less: identical classes are woken in turn. */
} Sleeper;

typedef struct {
    ClassGroup limbo; /* In no list. */
    Sleeper *sleepers;
    uint32_t count;
} Dormitory;

MODULE_STATE(Dormitory, dormitory, STATE_DORMANT);

bool class_is_dormant(const Class *class)
{
    return class->group == &dormitory->limbo;
}

void dormant_exile(Class *class)
{
    class->group = &dormitory->limbo;
}

static uint32_t content_hash(Span bytes)
{
    return (uint32_t)adler32_z(1, bytes.data, bytes.size);
}

static uint32_t package_mates(const Class *class)
{
    uint32_t mates = 0;
    for (const Class *super = class->super; super; super = super->super)
        mates = mates << 1 | (super->package == class->package);
    return mates;
}

void dormant_add(Class *class, uint32_t order)
{
    dormitory->limbo.permanent = true;
    dormant_exile(class);
    if (class->component)
        class->component->array_class = NULL;
    if (class->generation > MOST_GENERATIONS)
        return;
    size_t size = dormitory->count * sizeof(Sleeper);
    dormitory->sleepers = memory_resize(ARENA_METADATA, dormitory->sleepers, size, size + sizeof(Sleeper));
    dormitory->sleepers[dormitory->count++] = (Sleeper){
        .key = class->file ? content_hash(class->file->bytes) : metadata_id(class->component),
        .class = metadata_id(class),
        .package_mates = package_mates(class),
        .order = order,
    };
}

static bool is_same_class(const Sleeper *sleeper, const Class *draft)
{
    const Class *class = class_at(sleeper->class);
    if (!draft->file || !class->file)
        return class->component == draft->component;
    Span bytes = draft->file->bytes;
    /* A hidden class has been given the rest of its name. */
    bool same_name = class->hidden ? !strncmp(class->name->text, draft->name->text, draft->name->length) &&
                                         class->name->text[draft->name->length] == '.'
                                   : class->name == draft->name;
    return same_name && class->hidden == draft->hidden && class->trusted == draft->trusted &&
           class->file->bytes.size == bytes.size && !memcmp(class->file->bytes.data, bytes.data, bytes.size) &&
           class->super == draft->super && sleeper->package_mates == package_mates(draft) &&
           !memcmp(class->interfaces, draft->interfaces, draft->interface_count * sizeof(Class *));
}

Class *dormant_wake(const Class *draft)
{
    if (!dormitory->count)
        return NULL;
    uint32_t key = draft->file ? content_hash(draft->file->bytes) : metadata_id(draft->component);
    Sleeper *first = NULL;
    for (Sleeper *sleeper = dormitory->sleepers; sleeper < dormitory->sleepers + dormitory->count; sleeper++) {
        if (sleeper->key == key && sleeper->class && (!first || sleeper->order < first->order) &&
            is_same_class(sleeper, draft))
            first = sleeper;
    }
    if (!first)
        return NULL;
    Class *class = class_at(first->class);
    first->class = 0;
    class->package = draft->package;
    return class;
}

/* Where fields go. An object is cut into 8-byte words, and a word into halves as smaller fields need them, so there is
 * at most one gap of each size, and a subclass fills the gaps of its superclass. */
#include "worker/link/state.h"

#include <string.h>

enum {
    WORD_SHIFT = 3,
    PADDING_WORDS = 16, /* Two cache lines, since the processor fetches them in pairs. */
};

/* Each is placed by itself. */
typedef enum { FIELDS_STATIC, FIELDS_PLAIN, FIELDS_CONTENDED } FieldGroup;

typedef struct {
    uint32_t words;
    uint32_t gaps[WORD_SHIFT]; /* By log2 of the size; zero for none. */
} Space;

static uint32_t take(Space *space, unsigned shift)
{
    if (shift == WORD_SHIFT)
        return space->words++ << WORD_SHIFT;
    uint32_t offset = space->gaps[shift];
    if (offset) {
        space->gaps[shift] = 0;
        return offset;
    }
    offset = take(space, shift + 1);
    space->gaps[shift] = offset + (1U << shift);
    return offset;
}

/* No class of the JDK has two groups of contended fields, or a reference in one. */
static FieldGroup group_of(const Field *field)
{
    if (field->access & ACC_STATIC)
        return FIELDS_STATIC;
    bool is_contended = (field->info->annotations & ANNOTATION_CONTENDED) && field->type != TYPE_REFERENCE;
    return is_contended ? FIELDS_CONTENDED : FIELDS_PLAIN;
}

static bool has_contended_fields(const Class *class)
{
    for (uint16_t i = 0; i < class->field_count; i++)
        if (group_of(&class->fields[i]) == FIELDS_CONTENDED)
            return true;
    return false;
}

/* Keeps what comes next off the cache lines of what came before, and so gives up the gaps too. */
static void pad(Space *space)
{
    *space = (Space){.words = space->words + PADDING_WORDS};
}

/* References come first, which keeps them adjacent, and then the others by falling size. */
static void place_fields(Class *class, Space *space, FieldGroup group)
{
    for (int round = WORD_SHIFT + 1; round >= 0; round--) {
        for (uint16_t i = 0; i < class->field_count; i++) {
            Field *field = &class->fields[i];
            unsigned shift = type_size_shift(field->type);
            int its_round = field->type == TYPE_REFERENCE ? WORD_SHIFT + 1 : (int)shift;
            if (its_round == round && group_of(field) == group)
                field->offset = take(space, shift);
        }
    }
}

static void place_instance_fields(Class *class, Space *space)
{
    bool is_contended = class->file->annotations & ANNOTATION_CONTENDED;
    if (is_contended)
        pad(space);
    place_fields(class, space, FIELDS_PLAIN);
    if (has_contended_fields(class)) {
        pad(space);
        place_fields(class, space, FIELDS_CONTENDED);
        is_contended = true;
    }
    if (is_contended)
        pad(space);
}

static Shape shape_of(const Class *class)
{
    if (class->trusted) {
        const struct {
            const Symbol *name;
            Shape shape;
        } roots[] = {
            {SYMBOL("java/lang/Class"), SHAPE_MIRROR},
            {SYMBOL("java/lang/ClassLoader"), SHAPE_LOADER},
            {SYMBOL("java/lang/ref/SoftReference"), SHAPE_SOFT_REFERENCE},
            {SYMBOL("java/lang/ref/WeakReference"), SHAPE_WEAK_REFERENCE},
            {SYMBOL("java/lang/ref/FinalReference"), SHAPE_FINAL_REFERENCE},
            {SYMBOL("java/lang/ref/PhantomReference"), SHAPE_PHANTOM_REFERENCE},
        };
        for (size_t i = 0; i < COUNT_OF(roots); i++)
            if (class->name == roots[i].name)
                return roots[i].shape;
    }
    return class->super ? class->super->shape : SHAPE_INSTANCE;
}

static bool is_traced(const Class *class, const Field *field)
{
    if (field->type != TYPE_REFERENCE || (field->access & ACC_STATIC))
        return false;
    return class->name != SYMBOL("java/lang/ref/Reference") || field->info->name != SYMBOL("referent");
}

static void list_references(Class *class, Pool *pool)
{
    /* The class's own references take an inherited gap and then fresh words; Reference's are split by `referent`. */
    enum { MOST_OWN_RUNS = 2 };
    const ReferenceRun *inherited = class->references;
    for (uint16_t i = 0; i < class->field_count; i++) {
        const Field *field = &class->fields[i];
        if (!is_traced(class, field))
            continue;
        if (class->references == inherited) {
            class->references = POOL_NEW(pool, ReferenceRun, class->reference_run_count + MOST_OWN_RUNS);
            if (inherited)
                memcpy(class->references, inherited, class->reference_run_count * sizeof(ReferenceRun));
        }
        ReferenceRun *end = class->references + class->reference_run_count;
        if (class->reference_run_count > 0 && end[-1].offset + end[-1].count * sizeof(Ref) == field->offset) {
            end[-1].count++;
        } else {
            *end = (ReferenceRun){field->offset, 1};
            class->reference_run_count++;
        }
    }
}

void layout_instances(Class *class, Pool *pool)
{
    Space space = {.words = OBJECT_FIELDS_OFFSET >> WORD_SHIFT};
    if (class->super) {
        space.words = class->super->instance_words;
        memcpy(space.gaps, class->super->gaps, sizeof space.gaps);
        class->references = class->super->references;
        class->reference_run_count = class->super->reference_run_count;
    }
    place_instance_fields(class, &space);
    class->instance_words = space.words;
    memcpy(class->gaps, space.gaps, sizeof space.gaps);
    class->shape = shape_of(class);
    list_references(class, pool);
}

void layout_statics(Class *class)
{
    Space space = {.words = core_class(CORE_CLASS)->instance_words};
    class->static_references = (ReferenceRun){.offset = space.words << WORD_SHIFT};
    place_fields(class, &space, FIELDS_STATIC);
    for (uint16_t i = 0; i < class->field_count; i++)
        if (class->fields[i].type == TYPE_REFERENCE && (class->fields[i].access & ACC_STATIC))
            class->static_references.count++;
    class->mirror_words = space.words;
}

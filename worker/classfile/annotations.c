/* worker/classfile/annotations.c: finds the JDK's annotations for the VM (JVMS 4.7.16). A malformed annotation is no
 * format error: reflection reports it, if it is ever asked. */
#include "worker/classfile/parser.h"

enum { MAXIMUM_NESTING = 32 };

static const struct {
    const char *descriptor;
    uint16_t bit;
} known[] = {
    {"Ljdk/internal/vm/annotation/ForceInline;", ANNOTATION_FORCE_INLINE},
    {"Ljdk/internal/vm/annotation/Hidden;", ANNOTATION_HIDDEN},
    {"Ljdk/internal/vm/annotation/Stable;", ANNOTATION_STABLE},
    {"Ljdk/internal/vm/annotation/DontInline;", ANNOTATION_DONT_INLINE},
    {"Ljdk/internal/vm/annotation/Contended;", ANNOTATION_CONTENDED},
    {"Ljdk/internal/reflect/CallerSensitive;", ANNOTATION_CALLER_SENSITIVE},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", ANNOTATION_SCOPED},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", ANNOTATION_LAMBDA_FORM},
};

static bool read_number(Span *rest, uint32_t size, uint32_t *value)
{
    REQUIRE(size <= rest->size);
    *value = 0;
    for (uint32_t i = 0; i < size; i++)
        *value = *value << 8 | rest->data[i];
    *rest = (Span){.data = rest->data + size, .size = rest->size - size};
    return true;
}

/* Skips a count and that many element values, each after its name if they are `named`. */
static bool skip_values(Span *rest, bool named, unsigned depth)
{
    uint32_t count;
    uint32_t tag;
    uint32_t ignored;
    REQUIRE(depth < MAXIMUM_NESTING && read_number(rest, 2, &count));
    while (count--) {
        REQUIRE(read_number(rest, named ? 2 : 0, &ignored) && read_number(rest, 1, &tag));
        if (tag != '[')
            REQUIRE(read_number(rest, tag == 'e' ? 4 : 2, &ignored));
        if (tag == '[' || tag == '@')
            REQUIRE(skip_values(rest, tag == '@', depth + 1));
    }
    return true;
}

uint16_t find_vm_annotations(const ClassFile *file, Span body)
{
    uint16_t found = 0;
    uint32_t count;
    uint32_t type;
    if (!read_number(&body, 2, &count))
        return found;
    while (count-- && read_number(&body, 2, &type) && classfile_tag(file, type) == CONSTANT_UTF8 &&
           skip_values(&body, true, 0)) {
        Span descriptor = classfile_text(file, (uint16_t)type);
        for (size_t i = 0; i < COUNT_OF(known); i++) {
            if (span_equals(descriptor, known[i].descriptor)) {
                found |= known[i].bit;
                break;
            }
        }
    }
    return found;
}

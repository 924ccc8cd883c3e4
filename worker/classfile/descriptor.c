#include "worker/classfile/descriptor.h"

#include <string.h>

BasicType descriptor_type(char letter)
{
    switch (letter) {
    case 'Z': return TYPE_BOOLEAN;
    case 'C': return TYPE_CHAR;
    case 'F': return TYPE_FLOAT;
    case 'D': return TYPE_DOUBLE;
    case 'B': return TYPE_BYTE;
    case 'S': return TYPE_SHORT;
    case 'I': return TYPE_INT;
    case 'J': return TYPE_LONG;
    case 'V': return TYPE_VOID;
    default: return TYPE_REFERENCE;
    }
}

const char *descriptor_skip(const char *text)
{
    while (*text == '[')
        text++;
    return (*text == 'L' ? strchr(text, ';') : text) + 1;
}

/* A class name may hold a parenthesis, so the arguments have to be walked. */
const char *descriptor_result(const char *method_descriptor)
{
    const char *at = method_descriptor + 1;
    while (*at != ')')
        at = descriptor_skip(at);
    return at + 1;
}

unsigned descriptor_argument_slots(const char *method_descriptor)
{
    unsigned slots = 0;
    for (const char *at = method_descriptor + 1; *at != ')'; at = descriptor_skip(at))
        slots += type_slots(descriptor_type(*at));
    return slots;
}

const char *primitive_name(BasicType type)
{
    static const char *const names[] = {
        [TYPE_BOOLEAN] = "boolean", [TYPE_CHAR] = "char", [TYPE_FLOAT] = "float",
        [TYPE_DOUBLE] = "double",   [TYPE_BYTE] = "byte", [TYPE_SHORT] = "short",
        [TYPE_INT] = "int",         [TYPE_LONG] = "long", [TYPE_VOID] = "void",
    };
    return names[type];
}

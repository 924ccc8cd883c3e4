/* The C half of jdk.internal.cordon.CracHooks. */
#include "classlib-bridge/io/bytes.h"
#include "classlib-bridge/natives.h"
#include "shared/embedded.h"
#include "shared/text.h"

/* The classes of classlib-bridge/crac/. */
extern const EmbeddedClass crac_classes[];
extern const size_t crac_class_count;

NATIVE(class_file)
{
    char name[64];
    string_encode(arguments[0].ref, ENCODING_UTF8, name, sizeof name);
    for (const EmbeddedClass *class = crac_classes; class < crac_classes + crac_class_count; class ++) {
        if (text_equal(class->name, name))
            return ref_value(bytes_to_array(thread, class->bytes, class->size));
    }
    return NO_VALUE;
}

NATIVE_CLASS("jdk/internal/cordon/CracHooks",
             ROW("classFile", "(Ljava/lang/String;)[B", CAPABILITY_COMPUTE, class_file));

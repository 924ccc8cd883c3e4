#include "tests/support/unit.h"
#include "tests/worker/classfile/builder.h"
#include "tests/worker/classfile/inspect.h"
#include "tests/worker/classfile/jdk_classes.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const samples[] = {"java/util/Optional", "java/lang/Thread$State", "java/lang/constant/ConstantDesc",
                                      "java/util/stream/Gatherers$GathererImpl", "java/lang/ref/Cleaner"};

static Pool pool = {.arena = ARENA_METADATA};
static ClassError error;

static Builder plain(uint16_t version)
{
    jdk_open();
    return builder_open(version, "java/lang/Object");
}

static ClassFile *parse(Builder *builder)
{
    error = (ClassError){.exception = "none"};
    return classfile_parse(builder_close(builder), &(ParseOptions){.name = "Subject"}, &pool, &error);
}

static bool fails_with(Builder *builder, const char *message)
{
    bool failed = !parse(builder) && text_after(error.message, message);
    if (!failed)
        printf("expected \"%s\", got %s \"%s\"\n", message, error.exception, error.message);
    return failed;
}

/* Exactly as long as asked, so that ASan sees a read past the end. */
static uint8_t *copy_of(Span bytes, size_t size)
{
    uint8_t *copy = checked_allocate(MAX(size, 1));
    return memcpy(copy, bytes.data, MIN(size, bytes.size));
}

TEST(a_class_parses_only_when_complete)
{
    jdk_open();
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Span whole = jdk_class_bytes(samples[i]);
        CU_ASSERT_PTR_NOT_NULL_FATAL(whole.data);
        for (uint32_t size = 0; size <= whole.size + 1; size++) {
            uint8_t *prefix = copy_of(whole, size);
            CU_ASSERT_FATAL(inspect_format((Span){prefix, size}) == (size == whole.size));
            free(prefix);
        }
    }
}

TEST(damaged_classes_are_refused_or_safe_to_use)
{
    uint64_t seed = 1;
    unsigned parsed = 0;
    unsigned verified = 0;
    jdk_open();
    for (unsigned round = 0; round < 20000; round++) {
        Span whole = jdk_class_bytes(samples[round % COUNT_OF(samples)]);
        uint8_t *copy = copy_of(whole, whole.size);
        for (unsigned changes = 1 + round % 3; changes > 0; changes--)
            copy[unit_random(&seed) % whole.size] += (uint8_t)(unit_random(&seed) % 9 - 4);
        parsed += inspect_format((Span){copy, whole.size});
        verified += inspect_code((Span){copy, whole.size});
        free(copy);
    }
    CU_ASSERT(verified > 0 && verified < parsed && parsed < 20000);
}

TEST(versions)
{
    static const struct {
        uint16_t major, minor;
        const char *message;
    } cases[] = {
        {44, 0, "Subject (class file version 44.0) was compiled with an invalid major version"},
        {45, 3, NULL},
        {55, 65535, NULL},
        {56, 1, "Subject (class file version 56.1) was compiled with an invalid non-zero minor version"},
        {68, 65535, "Subject (class file version 68.65535) was compiled with preview features that are unsupported."},
        {69, 65535, "Preview features are not enabled for Subject"},
        {69, 0, NULL},
        {70, 0, "Subject has been compiled by a more recent version of the Java Runtime (class file version 70.0)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Builder builder = plain(cases[i].major);
        builder.minor_version = cases[i].minor;
        CU_ASSERT(cases[i].message ? fails_with(&builder, cases[i].message) : parse(&builder) != NULL);
        CU_ASSERT_STRING_EQUAL(error.exception, cases[i].message ? "java/lang/UnsupportedClassVersionError" : "none");
    }
}

TEST(a_module_is_no_class)
{
    Builder builder = plain(53);
    builder.access = ACC_MODULE;
    builder_constant(&builder, BYTES(19, U2(1)));
    CU_ASSERT(fails_with(&builder, "Subject is not a class because access_flag ACC_MODULE is set"));
    CU_ASSERT_STRING_EQUAL(error.exception, "java/lang/NoClassDefFoundError");
}

TEST(a_bad_byte_of_text_is_found_at_every_position)
{
    static const char *const faults[] = {"\x80", "\xc3", "\xe2\x82", "\xf0\x9f\x98\x80", "\xc1\x81", "\xe0\x9f\xbf"};
    for (int length = 0; length < 20; length++) {
        for (int at = 0; at <= length; at++) {
            for (size_t i = 0; i <= COUNT_OF(faults); i++) {
                char text[40];
                Builder builder = plain(52);
                snprintf(text, sizeof text, "%*s%s%*s", at, "",
                         i < COUNT_OF(faults) ? faults[i] : "\xc0\x80\xe2\x82\xac", length - at, "");
                builder_text(&builder, text);
                CU_ASSERT(i < COUNT_OF(faults) ? fails_with(&builder, "Illegal UTF8 string") : parse(&builder) != NULL);
            }
        }
    }
}

TEST(names_follow_the_rules_of_their_version)
{
    static const struct {
        const char *name, *descriptor;
        bool old, modern;
    } cases[] = {
        {"a-b", "I", false, true},      {"1a", "I", false, true},      {"a/b", "I", false, false},
        {"<a>", "I", false, true},      {"<a>", "()V", false, false},  {"\xc3\xa9t\xc3\xa9", "I", true, true},
        {"\xc3\x97", "I", false, true}, {"a", "La//b;", false, false}, {"a", "L/a;", true, false},
        {"a", "V", false, false},       {"a", "([V)V", false, false},  {"a", "(La)b;)V", false, true},
        {"a", "(I", false, false},      {"a", "()VV", false, false},   {"", "I", false, false},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        Builder builder = plain(i % 2 ? 49 : 48);
        builder_member(&builder, ACC_NATIVE, cases[i / 2].name, cases[i / 2].descriptor);
        CU_ASSERT_EQUAL(parse(&builder) != NULL, i % 2 ? cases[i / 2].modern : cases[i / 2].old);
    }
}

TEST(limits_of_descriptors)
{
    for (int count = 255; count <= 256; count++) {
        char text[300] = "(";
        memset(text + 1, 'I', (size_t)count);
        memcpy(text + 1 + count, ")V", 3);
        Builder builder = plain(52);
        builder_member(&builder, ACC_NATIVE | ACC_STATIC, "many", text);
        CU_ASSERT(count == 255 ? parse(&builder) != NULL : fails_with(&builder, "Too many arguments"));
        memset(text, '[', (size_t)count);
        text[count + 1] = '\0';
        builder = plain(52);
        builder_class(&builder, text);
        CU_ASSERT(count == 255 ? parse(&builder) != NULL
                               : fails_with(&builder, "Array type descriptor has more than 255"));
    }
}

TEST(old_flags_are_normalized)
{
    Builder builder = plain(48);
    builder.access = ACC_INTERFACE | ACC_SUPER | ACC_MODULE;
    builder_code(&builder, (Body){.code = BYTES(OP_RETURN)});
    builder_member(&builder, ACC_NATIVE | ACC_PUBLIC, "<clinit>", "()V");
    builder_attribute(&builder, "Synthetic", NOTHING);
    builder_member(&builder, ACC_PUBLIC | ACC_STATIC | ACC_FINAL | ACC_NATIVE, "field", "I");
    const ClassFile *file = parse(&builder);
    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    CU_ASSERT_EQUAL(file->access, ACC_INTERFACE | ACC_ABSTRACT | ACC_SUPER);
    CU_ASSERT_EQUAL(file->methods[0].member.access, ACC_STATIC);
    CU_ASSERT_EQUAL(file->fields[0].access, ACC_PUBLIC | ACC_STATIC | ACC_FINAL | ACC_SYNTHETIC);
}

TEST(a_duplicate_is_found_among_many_members)
{
    Builder builder = plain(52);
    for (int i = 0; i <= 30000; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%d", i % 30000);
        builder_member(&builder, 0, name, "I");
    }
    CU_ASSERT(fails_with(&builder, "Duplicate field name \"f0\" with signature \"I\" in class file Subject"));
}

TEST(an_attribute_is_absent_from_versions_that_do_not_check_it)
{
    for (uint16_t version = 54; version <= 55; version++) {
        Builder builder = plain(version);
        builder_attribute(&builder, "NestHost", BYTES(U2(999)));
        if (version == 55) {
            CU_ASSERT(fails_with(&builder, "Nest-host class_info_index 999 has bad constant type"));
        } else {
            const ClassFile *file = parse(&builder);
            CU_ASSERT(file && !classfile_attribute(file, file->attributes, "NestHost").data);
        }
    }
}

TEST(inner_classes_that_enclose_each_other_are_ignored)
{
    for (int circular = 0; circular <= 1; circular++) {
        Builder builder = plain(52);
        uint16_t other = builder_class(&builder, "Other");
        uint16_t last = builder_class(&builder, circular ? "Subject" : "Third");
        builder_attribute(
            &builder, "InnerClasses",
            BYTES(U2(2), U2(builder.this_class), U2(other), U2(0), U2(0), U2(other), U2(last), U2(0), U2(0)));
        const ClassFile *file = parse(&builder);
        CU_ASSERT(file && (classfile_attribute(file, file->attributes, "InnerClasses").data == NULL) == circular);
    }
}

TEST(annotations_for_the_vm_count_only_on_request)
{
    for (int wanted = 0; wanted <= 1; wanted++) {
        Builder builder = plain(52);
        uint16_t other = builder_text(&builder, "LOther;");
        uint16_t hidden = builder_text(&builder, "Ljdk/internal/vm/annotation/Hidden;");
        builder_attribute(&builder, "RuntimeVisibleAnnotations",
                          BYTES(U2(2), U2(other), U2(1), U2(1), '[', U2(2), 'e', U2(1), U2(1), '@', U2(other), U2(0),
                                U2(hidden), U2(0)));
        builder_member(&builder, ACC_NATIVE, "run", "()V");
        const ClassFile *file =
            classfile_parse(builder_close(&builder), &(ParseOptions){.vm_annotations = wanted}, &pool, &error);
        CU_ASSERT(file && file->methods[0].member.annotations == (wanted ? ANNOTATION_HIDDEN : 0));
    }
}

#include "tests/support/unit.h"
#include "tests/worker/classfile/builder.h"
#include "tests/worker/classfile/jdk_classes.h"

#include <stdio.h>

enum { OLD = 49, TRANSITIONAL = 50, MODERN = 69 };

/* Frame types and verification types of a stack map. */
enum { SAME_WITH_ITEM = 64, ITEM_OBJECT = 7 };

static const uint16_t both_algorithms[] = {OLD, MODERN};
static Builder builder;
static ClassError error;
static LoadList loads;

static void begin(uint16_t version)
{
    jdk_open();
    builder = builder_open(version, "java/util/AbstractList");
}

static uint16_t method(const char *owner, const char *name, const char *descriptor)
{
    return builder_reference(&builder, CONSTANT_METHODREF, owner, name, descriptor);
}

static VerifyResult verify(const char *name, const char *descriptor, Body body)
{
    Pool pool = {.arena = ARENA_METADATA};
    size_t scratch = memory_used(ARENA_SCRATCH);
    body.max_stack = body.max_stack ? body.max_stack : 4;
    body.max_locals = body.max_locals ? body.max_locals : 4;
    builder_code(&builder, body);
    builder_member(&builder, 0, name, descriptor);
    error = (ClassError){0};
    loads = (LoadList){""};
    ClassFile *file = classfile_parse(builder_close(&builder), &(ParseOptions){0}, &pool, &error);
    CHECK(file);
    VerifyResult result = jdk_verify(file, &error, &loads);
    classfile_release(file);
    pool_release(&pool);
    CU_ASSERT_EQUAL(memory_used(ARENA_SCRATCH), scratch);
    return result;
}

/* The class is accepted if `fault` is NULL, and otherwise refused with a message that contains it. */
static bool gives(const char *fault, const char *name, const char *descriptor, Body body)
{
    VerifyResult result = verify(name, descriptor, body);
    bool expected = fault ? result == VERIFY_REJECTED && strstr(error.message, fault) : result == VERIFY_ACCEPTED;
    if (!expected)
        printf("expected \"%s\", got %d \"%s\"\n", fault ? fault : "", result, error.message);
    return expected;
}

#define CODE(...) ((Body){.code = BYTES(__VA_ARGS__)})
#define RUN_GIVES(fault, descriptor, ...) CU_ASSERT(gives(fault, "run", descriptor, CODE(__VA_ARGS__)))

TEST(the_message_names_method_offset_and_types)
{
    begin(MODERN);
    CU_ASSERT_EQUAL(verify("run", "([Ljava/lang/String;)I", CODE(OP_ICONST_0, OP_ALOAD_1, OP_IADD, OP_IRETURN)),
                    VERIFY_REJECTED);
    CU_ASSERT_STRING_EQUAL(error.exception, "java/lang/VerifyError");
    CU_ASSERT_STRING_EQUAL(error.message,
                           "Bad type on operand stack\nException Details:\n  Location:\n"
                           "    Subject.run([Ljava/lang/String;)I @2: iadd\n  Reason:\n"
                           "    Type '[Ljava/lang/String;' (current frame, stack[1]) is not assignable to integer\n");
}

TEST(both_algorithms_refuse_what_would_break_memory_safety)
{
    const struct {
        const char *fault;
        Span code;
    } cases[] = {
        {"@1: areturn", BYTES(OP_ICONST_0, OP_ARETURN)},
        {"@0: pop", BYTES(OP_POP, OP_RETURN)},
        {"@2: lconst_0", BYTES(OP_LCONST_0, OP_ICONST_0, OP_LCONST_0, OP_RETURN)},
        {"@1: pop", BYTES(OP_LCONST_0, OP_POP, OP_RETURN)},
        {"@2: dup_x1", BYTES(OP_LCONST_0, OP_ICONST_0, OP_DUP_X1, OP_RETURN)},
        {"@2: swap", BYTES(OP_LCONST_0, OP_NOP, OP_SWAP, OP_RETURN)},
        {"@0: aload_1", BYTES(OP_ALOAD_1, OP_RETURN)},
        {"@1: lstore_3", BYTES(OP_LCONST_0, OP_LSTORE_3, OP_RETURN)},
        {"@4: lload_1", BYTES(OP_LCONST_0, OP_LSTORE_1, OP_ALOAD_0, OP_ASTORE_2, OP_LLOAD_1, OP_RETURN)},
        {"@4: laload", BYTES(OP_ICONST_1, OP_NEWARRAY, TYPE_BYTE, OP_ICONST_0, OP_LALOAD, OP_RETURN)},
        {"@4: aaload", BYTES(OP_ICONST_1, OP_NEWARRAY, TYPE_INT, OP_ICONST_0, OP_AALOAD, OP_RETURN)},
        {"@1: arraylength", BYTES(OP_ALOAD_0, OP_ARRAYLENGTH, OP_RETURN)},
        {"@1: athrow", BYTES(OP_ALOAD_0, OP_ATHROW)},
        {"@0: goto", BYTES(OP_GOTO, U2(1))},
        {"@0: goto", BYTES(OP_GOTO, U2(-1))},
        {"end", BYTES(OP_NOP)},
        /* Nothing reaches the faults below. */
        {"@1: ", BYTES(OP_RETURN, 0xfe)},
        {"@1: sipush", BYTES(OP_RETURN, OP_SIPUSH, 0)},
        {"@1: wide", BYTES(OP_RETURN, OP_WIDE, OP_NOP, U2(0), OP_RETURN)},
        {"@1: ldc", BYTES(OP_RETURN, OP_LDC, 200, OP_RETURN)},
        {"@1: iinc", BYTES(OP_RETURN, OP_IINC, 4, 1, OP_RETURN)},
        {"@1: tableswitch",
         BYTES(OP_RETURN, OP_TABLESWITCH, 0, 0, U2(0), U2(0), 0x80, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff)},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        begin(both_algorithms[i % 2]);
        CU_ASSERT(gives(cases[i / 2].fault, "run", "()V", (Body){.code = cases[i / 2].code}));
    }
}

TEST(an_object_is_used_only_after_its_constructor)
{
    for (size_t i = 0; i < COUNT_OF(both_algorithms); i++) {
        const char *const faults[] = {NULL, "@4: invokespecial", "@4: invokevirtual"};
        for (size_t j = 0; j < COUNT_OF(faults); j++) {
            begin(both_algorithms[i]);
            uint16_t string = builder_class(&builder, "java/lang/String");
            uint16_t called =
                method(j == 1 ? "java/lang/Object" : "java/lang/String", j == 2 ? "notify" : "<init>", "()V");
            RUN_GIVES(faults[j], "()Ljava/lang/String;", OP_NEW, U2(string), OP_DUP,
                      j == 2 ? OP_INVOKEVIRTUAL : OP_INVOKESPECIAL, U2(called), OP_ARETURN);
        }
        begin(both_algorithms[i]);
        CU_ASSERT(gives("Constructor must call super() or this()", "<init>", "()V", CODE(OP_RETURN)));
        begin(both_algorithms[i]);
        uint16_t skipping = method("java/lang/Object", "<init>", "()V");
        CU_ASSERT(
            gives("@1: invokespecial", "<init>", "()V", CODE(OP_ALOAD_0, OP_INVOKESPECIAL, U2(skipping), OP_RETURN)));
    }
}

TEST(a_constructor_may_set_its_own_fields_early_but_not_to_itself)
{
    for (size_t i = 0; i < 2 * COUNT_OF(both_algorithms); i++) {
        begin(both_algorithms[i / 2]);
        builder_member(&builder, 0, "own", "Ljava/lang/Object;");
        uint16_t field = builder_reference(&builder, CONSTANT_FIELDREF, "Subject", "own", "Ljava/lang/Object;");
        uint16_t super = method("java/util/AbstractList", "<init>", "()V");
        CU_ASSERT(gives(i % 2 ? "@2: putfield" : NULL, "<init>", "()V",
                        CODE(OP_ALOAD_0, i % 2 ? OP_ALOAD_0 : OP_ACONST_NULL, OP_PUTFIELD, U2(field), OP_ALOAD_0,
                             OP_INVOKESPECIAL, U2(super), OP_RETURN)));
    }
}

TEST(a_handler_cannot_finish_a_constructor_that_failed)
{
    begin(OLD);
    uint16_t super = method("java/util/AbstractList", "<init>", "()V");
    Body body = {.code = BYTES(OP_ALOAD_0, OP_INVOKESPECIAL, U2(super), OP_RETURN, OP_RETURN),
                 .handlers = BYTES(U2(1), U2(4), U2(5), U2(0))};
    CU_ASSERT(gives("@5: return", "<init>", "()V", body));
}

TEST(a_protected_member_needs_a_receiver_of_this_class)
{
    for (size_t i = 0; i < 2 * COUNT_OF(both_algorithms); i++) {
        begin(both_algorithms[i / 2]);
        uint16_t field = builder_reference(&builder, CONSTANT_FIELDREF, "java/util/AbstractList", "modCount", "I");
        RUN_GIVES(i % 2 ? "Bad access to protected data" : NULL, "(Ljava/util/ArrayList;)I", OP_ALOAD_0 + i % 2,
                  OP_GETFIELD, U2(field), OP_IRETURN);
        begin(both_algorithms[i / 2]);
        uint16_t clone = method("java/lang/Object", "clone", "()Ljava/lang/Object;");
        RUN_GIVES(i % 2 ? "Bad access to protected data" : NULL, "([ILjava/lang/String;)V", OP_ALOAD_1 + i % 2,
                  OP_INVOKEVIRTUAL, U2(clone), OP_RETURN);
    }
}

TEST(classes_are_loaded_only_when_names_do_not_decide)
{
    static const struct {
        const char *descriptor, *loads;
        VerifyResult result;
    } cases[] = {
        {"(LAbsent;)LAbsent;", "", VERIFY_ACCEPTED},
        {"([[LAbsent;)[Ljava/lang/Object;", "", VERIFY_ACCEPTED},
        {"(LAbsent;)Ljava/util/List;", "java/util/List ", VERIFY_ACCEPTED},
        {"(Ljava/lang/Long;)Ljava/lang/Number;", "java/lang/Number java/lang/Long ", VERIFY_ACCEPTED},
        {"(Ljava/lang/Number;)Ljava/lang/Long;", "java/lang/Long java/lang/Number ", VERIFY_REJECTED},
        {"([I)[Ljava/lang/Object;", "", VERIFY_REJECTED},
        {"(Ljava/lang/Long;)LAbsent;", "Absent ", VERIFY_LOAD_FAILED},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        begin(both_algorithms[i % 2]);
        CU_ASSERT_EQUAL(verify("run", cases[i / 2].descriptor, CODE(OP_ALOAD_1, OP_ARETURN)), cases[i / 2].result);
        CU_ASSERT_STRING_EQUAL(loads.text, cases[i / 2].loads);
    }
}

TEST(a_handler_sees_every_type_that_a_local_has_in_its_range)
{
    for (size_t i = 0; i < 2 * COUNT_OF(both_algorithms); i++) {
        begin(both_algorithms[i / 2]);
        uint16_t thrown = builder_class(&builder, "java/lang/Throwable");
        Body body = {.code = BYTES(OP_NOP, OP_ICONST_0, OP_ISTORE_0, OP_NOP, OP_RETURN, OP_ALOAD_0, OP_RETURN),
                     .handlers = BYTES(U2(0), U2(3 + i % 2), U2(5), U2(0)),
                     .stack_map = BYTES(U2(1), SAME_WITH_ITEM + 5, ITEM_OBJECT, U2(thrown))};
        CU_ASSERT(gives(i % 2 ? "@5: aload_0" : NULL, "run", "()V", body));
    }
}

TEST(only_version_50_falls_back_to_inference)
{
    for (int version = OLD; version <= TRANSITIONAL + 1; version++) {
        begin(version);
        RUN_GIVES(version > TRANSITIONAL ? "Expecting a stackmap frame at branch target 3" : NULL, "()V", OP_GOTO,
                  U2(3), OP_RETURN);
    }
    begin(TRANSITIONAL);
    CU_ASSERT(
        gives("StackMapTable format error", "run", "()V", (Body){.code = BYTES(OP_RETURN), .stack_map = BYTES(U2(1))}));
}

TEST(a_subroutine_changes_only_the_locals_that_it_uses)
{
    for (int overwrites = 0; overwrites <= 1; overwrites++) {
        begin(OLD);
        RUN_GIVES(overwrites ? "@5: aload_1" : NULL, "()V", OP_ALOAD_0, OP_ASTORE_1, OP_JSR, U2(13), OP_ALOAD_1, OP_POP,
                  OP_FCONST_0, OP_FSTORE_1, OP_JSR, U2(6), OP_FLOAD_1, OP_POP, OP_RETURN, OP_ASTORE_3, OP_ICONST_0,
                  overwrites ? OP_ISTORE_1 : OP_ISTORE_2, OP_RET, 3);
    }
}

TEST(a_return_address_is_good_for_one_thing)
{
    begin(OLD);
    RUN_GIVES("Cannot load return address", "()V", OP_JSR, U2(4), OP_RETURN, OP_ASTORE_1, OP_ALOAD_1, OP_RETURN);
    begin(OLD);
    RUN_GIVES("Register 0 contains wrong type", "()V", OP_RET, 0);
    begin(OLD);
    RUN_GIVES("Recursive call to jsr entry", "()V", OP_JSR, U2(4), OP_RETURN, OP_ASTORE_1, OP_JSR, U2(-1), OP_RET, 1);
    begin(OLD);
    RUN_GIVES("Illegal return from subroutine", "()V", OP_JSR, U2(5), OP_RET, 1, OP_ASTORE_1, OP_RET, 1);
    begin(OLD);
    RUN_GIVES("unreachable jsr", "()V", OP_JSR, U2(10), OP_JSR, U2(6), OP_JSR, U2(4), OP_RETURN, OP_ASTORE_1, OP_RET,
              1);
    begin(MODERN);
    RUN_GIVES("Bad instruction", "()V", OP_JSR, U2(4), OP_RETURN, OP_ASTORE_1, OP_RET, 1);
}

TEST(no_operand_widens_above_an_object_that_a_subroutine_left_unconstructed)
{
    for (int widens = 0; widens <= 1; widens++) {
        begin(OLD);
        uint16_t string = builder_class(&builder, "java/lang/String");
        RUN_GIVES(widens ? "Mismatched stack types" : NULL, "()V", OP_NEW, U2(string), OP_JSR, U2(14), OP_ICONST_0,
                  OP_IFEQ, U2(7), OP_ACONST_NULL, OP_GOTO, U2(4), widens ? OP_ALOAD_0 : OP_ACONST_NULL, OP_POP,
                  OP_RETURN, OP_ASTORE_1, OP_RET, 1);
    }
}

/* Each of 16000 blocks needs its own copy of 65535 locals. */
TEST(a_class_that_needs_too_much_memory_is_refused)
{
    static uint8_t code[48006] = {OP_ICONST_0, OP_WIDE, OP_ISTORE, U2(65534), [48005] = OP_RETURN};
    for (size_t at = 5; at < sizeof code - 1; at += 3)
        memcpy(code + at, BYTES(OP_GOTO, U2(3)).data, 3);
    begin(OLD);
    CU_ASSERT(gives("takes more memory than is allowed", "run", "()V",
                    (Body){.code = {code, sizeof code}, .max_locals = 65535}));
}

/* Each of 30000 stores changes what 60000 handlers see. */
TEST(a_class_that_needs_too_much_time_is_refused)
{
    static uint8_t code[60002] = {[60000] = OP_RETURN, OP_ATHROW};
    static uint8_t handlers[8 * 60000];
    for (size_t at = 0; at < sizeof code - 2; at += 4)
        memcpy(code + at, BYTES(OP_ICONST_0, OP_ISTORE_1, OP_FCONST_0, OP_FSTORE_1).data, 4);
    for (size_t at = 0; at < sizeof handlers; at += 8)
        memcpy(handlers + at, BYTES(U2(0), U2(at % 800 ? 1 : 60000), U2(60001), U2(0)).data, 8);
    begin(OLD);
    CU_ASSERT(gives("takes more time than is allowed", "run", "()V",
                    (Body){.code = {code, sizeof code}, .handlers = {handlers, sizeof handlers}}));
}

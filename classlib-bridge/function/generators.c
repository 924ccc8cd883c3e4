/* Nothing in a generator says where its seed came from. So the few methods that decide that are replaced, and record it
 * in an injected field. */
#include "classlib-bridge/function/generators.h"

#include "classlib-bridge/function/state.h"
#include "classlib-bridge/natives.h"
#include "worker/link/loader.h"
#include "worker/runtime/lifecycle.h"

#include <string.h>
#include <unistd.h>

#define RANDOM "java/util/Random"
#define ATOMIC_LONG "java/util/concurrent/atomic/AtomicLong"
#define SHA1_GENERATOR "sun/security/provider/SecureRandom"
#define DEVICE_GENERATOR "sun/security/provider/NativePRNG$RandomIO"
#define MESSAGE_DIGEST "java/security/MessageDigest"

#define RANDOM_MULTIPLIER INT64_C(0x5DEECE66D)
#define RANDOM_MASK ((INT64_C(1) << 48) - 1)

typedef void (*Reseed)(Ref object);

/* The program is at a fixed address, and an image fits only one build of it. */
typedef struct Generator {
    struct Generator *next;
    Ref *object; /* A weak global. */
    Reseed reseed;
} Generator;

/* ---- Seeds ---- */

static uint64_t seed_state; /* Zero until it is first needed. */

static void fill_with_entropy(void *bytes, size_t size)
{
    CHECK(getentropy(bytes, size) == 0);
}

/* Each reset takes its own, so that no call can work out another's numbers. */
static uint64_t take_entropy(void)
{
    PROCESS_STATE static uint64_t words[32];
    PROCESS_STATE static size_t left;
    if (!left) {
        fill_with_entropy(words, sizeof words);
        left = COUNT_OF(words);
    }
    return words[--left];
}

/* SplitMix64, from the kernel's entropy. Programs make generators in loops, and none of these is for secrets. */
static uint64_t next_seed(void)
{
    if (!seed_state)
        seed_state = take_entropy();
    uint64_t bits = seed_state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* ---- Who chose the seed ---- */

static int32_t *field_named(Ref object, const Class *class, const char *name)
{
    const Field *field = class_declared_field(class, name);
    return field ? &OBJECT_FIELD(int32_t, object, field->offset) : NULL;
}

static int32_t *random_is_unseeded(Ref random)
{
    return &OBJECT_FIELD(int32_t, random, FIELD_OFFSET(RANDOM, "vmunseeded"));
}

static void set_random_state(Ref random, int64_t state)
{
    Ref seed = object_load(random, FIELD_OFFSET(RANDOM, "seed"));
    if (seed)
        OBJECT_FIELD(int64_t, seed, FIELD_OFFSET(ATOMIC_LONG, "value")) = state & RANDOM_MASK;
    OBJECT_FIELD(bool, random, FIELD_OFFSET(RANDOM, "haveNextNextGaussian")) = false;
}

NATIVE(random_construct)
{
    static Method *seeded;
    seeded = seeded ? seeded : class_declared_method(boot_class(thread, RANDOM), "<init>", "(J)V");
    java_call(thread, seeded, (Value[]){arguments[0], {.bits = next_seed()}});
    *random_is_unseeded(arguments[0].ref) = true;
    return NO_VALUE;
}

NATIVE(random_set_seed)
{
    set_random_state(arguments[0].ref, arguments[1].j ^ RANDOM_MULTIPLIER);
    *random_is_unseeded(arguments[0].ref) = false;
    return NO_VALUE;
}

NATIVE_CLASS(RANDOM, ROW("<init>", "()V", CAPABILITY_COMPUTE, random_construct),
             ROW("setSeed", "(J)V", CAPABILITY_COMPUTE, random_set_seed));

/* These classes are final, and take a seed only when they are constructed. */
NATIVE(splittable_construct)
{
    const Class *class = object_class(arguments[0].ref);
    *field_named(arguments[0].ref, class, "vmunseeded") = true;
    return java_call(thread, class_declared_method(class, "<init>", "(J)V"),
                     (Value[]){arguments[0], {.bits = next_seed()}});
}

#define AS_NATIVE_CLASS(name, field) NATIVE_CLASS(name, ROW("<init>", "()V", CAPABILITY_COMPUTE, splittable_construct));
SPLITTABLE_GENERATORS(AS_NATIVE_CLASS, "")
#undef AS_NATIVE_CLASS

/* (SHA1PRNG generator, byte[] seed). A seed that comes before the first use decides the sequence; a later one adds to
 * the state. */
NATIVE(sha1_set_seed)
{
    uint32_t state_offset = FIELD_OFFSET(SHA1_GENERATOR, "state");
    uint32_t digest_offset = FIELD_OFFSET(SHA1_GENERATOR, "digest");
    Value update[] = {{.ref = object_load(arguments[0].ref, digest_offset)},
                      {.ref = object_load(arguments[0].ref, state_offset)}};
    bool is_first = !update[1].ref;
    if (!is_first) {
        java_call_virtual(thread, MESSAGE_DIGEST, "update", "([B)V", update);
        Ref old = object_load(arguments[0].ref, state_offset);
        memset(ARRAY_DATA(uint8_t, old), 0, (size_t)array_length(old));
    }
    Value finish[] = {{.ref = object_load(arguments[0].ref, digest_offset)}, arguments[1]};
    Ref state = thread->exception ? 0 : java_call_virtual(thread, MESSAGE_DIGEST, "digest", "([B)[B", finish).ref;
    if (!state)
        return NO_VALUE;
    object_store(arguments[0].ref, state_offset, state);
    OBJECT_FIELD(int32_t, arguments[0].ref, FIELD_OFFSET(SHA1_GENERATOR, "remCount")) = 0;
    OBJECT_FIELD(int32_t, arguments[0].ref, FIELD_OFFSET(SHA1_GENERATOR, "vmseeded")) |= is_first;
    return NO_VALUE;
}

NATIVE_CLASS(SHA1_GENERATOR, ROW("engineSetSeed", "([B)V", CAPABILITY_COMPUTE, sha1_set_seed));

/* ---- Reseeding ---- */

static void reseed_random(Ref random)
{
    set_random_state(random, (int64_t)next_seed());
}

static void reseed_atomic_long(Ref number)
{
    OBJECT_FIELD(uint64_t, number, FIELD_OFFSET(ATOMIC_LONG, "value")) = next_seed();
}

static void reseed_thread(Ref thread)
{
    OBJECT_FIELD(uint64_t, thread, FIELD_OFFSET("java/lang/Thread", "threadLocalRandomSeed")) = next_seed();
}

/* Any bits are a good state. The final numbers are parameters, and `p` is an index. */
static void reseed_splittable(Ref generator)
{
    const Class *class = object_class(generator);
    for (const Field *field = class->fields; field < class->fields + class->field_count; field++) {
        if (field->access & ACC_STATIC || field->injected || field->info->name == SYMBOL("p"))
            continue;
        Ref words = field->info->descriptor == SYMBOL("[J") ? object_load(generator, field->offset) : 0;
        for (int32_t index = 0; words && index < array_length(words); index++)
            ARRAY_DATA(uint64_t, words)[index] = next_seed();
        if (!(field->access & ACC_FINAL) && (field->type == TYPE_LONG || field->type == TYPE_INT))
            memcpy(object_address(generator) + field->offset, &(uint64_t){next_seed()},
                   1U << type_size_shift(field->type));
    }
}

static void stir(Ref bytes)
{
    uint8_t entropy[32];
    size_t size = bytes ? MIN(sizeof entropy, (size_t)array_length(bytes)) : 0;
    fill_with_entropy(entropy, size);
    for (size_t index = 0; index < size; index++)
        ARRAY_DATA(uint8_t, bytes)[index] ^= entropy[index];
    explicit_bzero(entropy, sizeof entropy);
}

static void reseed_sha1(Ref generator)
{
    stir(object_load(generator, FIELD_OFFSET(SHA1_GENERATOR, "state")));
    OBJECT_FIELD(int32_t, generator, FIELD_OFFSET(SHA1_GENERATOR, "remCount")) = 0;
}

/* NIST SP 800-90A calls the changing part of each mechanism's state V. */
static void reseed_drbg(Ref generator)
{
    stir((Ref)*field_named(generator, object_class(generator), "v"));
}

/* All of its output is mixed with bytes from the kernel, of which it reads some ahead. */
static void reseed_device(Ref generator)
{
    OBJECT_FIELD(int32_t, generator, FIELD_OFFSET(DEVICE_GENERATOR, "buffered")) = 0;
}

static Class *loaded_class(const char *name)
{
    const Symbol *symbol = symbol_find(name, strlen(name));
    return symbol ? loader_find_loaded(loader_of_object(0), symbol) : NULL;
}

static Reseed reseed_for(Ref object, const Class *random)
{
    Class *class = object_class(object);
    if (object_is_instance(object, core_class(CORE_THREAD))) {
        const Thread *thread = thread_of(object);
        bool has_seed = OBJECT_FIELD(int32_t, object, FIELD_OFFSET("java/lang/Thread", "threadLocalRandomProbe"));
        return has_seed || (thread && !thread->is_virtual) ? reseed_thread : NULL;
    }
    if (random && object_is_instance(object, random))
        return *random_is_unseeded(object) ? reseed_random : NULL;
    if (!class->trusted || !class->file)
        return NULL;
    if (class->name == SYMBOL(SHA1_GENERATOR))
        return *field_named(object, class, "vmseeded") ? NULL : reseed_sha1;
    if (class->name == SYMBOL(DEVICE_GENERATOR))
        return reseed_device;
    if (class->name == SYMBOL("sun/security/provider/HashDrbg") ||
        class->name == SYMBOL("sun/security/provider/HmacDrbg") ||
        class->name == SYMBOL("sun/security/provider/CtrDrbg"))
        return reseed_drbg;
    bool has_injected = class->field_count && class->fields[class->field_count - 1].injected;
    const int32_t *is_unseeded = has_injected ? field_named(object, class, "vmunseeded") : NULL;
    return is_unseeded && *is_unseeded ? reseed_splittable : NULL;
}

static void add(Ref object, Reseed reseed)
{
    if (!object || !reseed)
        return;
    Generator *generator = memory_allocate(ARENA_METADATA, sizeof *generator);
    *generator = (Generator){function_state->generators, global_new(globals_weak(), object), reseed};
    function_state->generators = generator;
}

static void add_if_generator(Ref object, void *random)
{
    add(object, reseed_for(object, random));
}

/* The source from which a class seeds the generators that are yet to be used. */
static Ref seeder_of(const char *class_name)
{
    const Class *class = loaded_class(class_name);
    return class && class->state == CLASS_INITIALIZED ? (Ref)*field_named(*class->mirror, class, "seeder") : 0;
}

void generators_find(void)
{
    while (function_state->generators) {
        Generator *generator = function_state->generators;
        function_state->generators = generator->next;
        global_free(globals_weak(), generator->object);
        memory_free(ARENA_METADATA, generator, sizeof *generator);
    }
    heap_visit_objects(add_if_generator, loaded_class(RANDOM));
    add(seeder_of("java/util/concurrent/ThreadLocalRandom"), reseed_atomic_long);
    add(seeder_of(SHA1_GENERATOR "$SeederHolder"), reseed_sha1);
    generators_reseed(); /* So that what it looks up is part of the state, and not looked up after every reset. */
}

void generators_reseed(void)
{
    seed_state = 0;
    for (const Generator *generator = function_state->generators; generator; generator = generator->next) {
        if (*generator->object)
            generator->reseed(*generator->object);
    }
}

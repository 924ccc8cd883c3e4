/* worker/verify/verify.c: chooses the algorithm for a class, and keeps it within its budget. */
#include "worker/verify/verifier.h"

#include <sanitizer/asan_interface.h>

/* What one class may take. The costliest real classes need a few thousandths of either. */
#define WORK_LIMIT ((int64_t)1 << 29)
#define SCRATCH_LIMIT (64 * MIB)
#define CHUNK_SIZE (16 * KIB)

/* Under ASan, poisoned bytes follow each block. */
#ifdef CORDON_SANITIZE
enum { RED_ZONE = 16 };
#else
enum { RED_ZONE = 0 };
#endif

typedef struct ScratchChunk {
    struct ScratchChunk *previous;
    size_t size;
} ScratchChunk;

static NO_INLINE bool scratch_grow(Verifier *verifier, Scratch *scratch, size_t needed)
{
    size_t size = MAX(needed + sizeof(ScratchChunk), MAX(CHUNK_SIZE, verifier->scratch_size / 8));
    ScratchChunk *chunk =
        verifier->scratch_size + size <= SCRATCH_LIMIT ? memory_try_allocate(ARENA_SCRATCH, size) : NULL;
    if (!chunk) {
        report_limit(verifier, "java/lang/OutOfMemoryError", "memory");
        return false;
    }
    verifier->scratch_size += size;
    *chunk = (ScratchChunk){.previous = scratch->chunks, .size = size};
    *scratch = (Scratch){.chunks = chunk, .next = (uint8_t *)(chunk + 1), .left = size - sizeof *chunk};
    ASAN_POISON_MEMORY_REGION(scratch->next, scratch->left);
    return true;
}

void *verifier_allocate(Verifier *verifier, Scratch *scratch, size_t size)
{
    size_t taken = align_up(MAX(size, 1), 8) + RED_ZONE;
    if (!verifier_spend(verifier, taken / 8) || (taken > scratch->left && !scratch_grow(verifier, scratch, taken)))
        return NULL;
    void *block = scratch->next;
    scratch->next += taken;
    scratch->left -= taken;
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return memset(block, 0, size);
}

static void free_chunks(Verifier *verifier, ScratchChunk *chunk)
{
    while (chunk) {
        ScratchChunk *previous = chunk->previous;
        verifier->scratch_size -= chunk->size;
        ASAN_UNPOISON_MEMORY_REGION(chunk, chunk->size);
        memory_free(ARENA_SCRATCH, chunk, chunk->size);
        chunk = previous;
    }
}

/* Keeps the newest chunk for the next method. */
static void scratch_rewind(Verifier *verifier, Scratch *scratch)
{
    ScratchChunk *chunk = scratch->chunks;
    if (!chunk)
        return;
    free_chunks(verifier, chunk->previous);
    chunk->previous = NULL;
    scratch->next = (uint8_t *)(chunk + 1);
    scratch->left = chunk->size - sizeof *chunk;
    ASAN_POISON_MEMORY_REGION(scratch->next, scratch->left);
}

static void verify_methods(Verifier *verifier, bool inferring)
{
    verifier->inferring = inferring;
    verifier->result = VERIFY_ACCEPTED;
    for (unsigned i = 0; i < verifier->file->method_count && verifier->result == VERIFY_ACCEPTED; i++) {
        verifier->method = &verifier->file->methods[i];
        verifier->code = &verifier->method->code;
        if (!verifier->code->bytes)
            continue;
        scratch_rewind(verifier, &verifier->method_scratch);
        verifier->bci = 0;
        verifier->reason[0] = '\0';
        bool accepted = frame_at_entry(verifier) && code_mark_instructions(verifier) &&
                        (inferring ? infer_method(verifier) : check_method(verifier));
        CHECK(accepted || verifier->result != VERIFY_ACCEPTED);
    }
}

/* Tools of Java 6's time often left stack maps out or stale (JVMS 4.10). If inference refuses the class too, HotSpot
 * throws that kind of error with the message of the first. */
static void fall_back_to_inference(Verifier *verifier)
{
    ClassError first = *verifier->error;
    verify_methods(verifier, true);
    if (verifier->result == VERIFY_REJECTED && !verifier->is_final)
        memcpy(verifier->error->message, first.message, sizeof first.message);
}

VerifyResult verify_class(const ClassFile *file, const VerifyContext *classes, ClassError *error)
{
    Verifier verifier = {.file = file, .context = classes, .error = error, .work_left = WORK_LIMIT};
    if (types_open(&verifier)) {
        verify_methods(&verifier, file->major_version < JAVA_6_VERSION);
        if (file->major_version == JAVA_6_VERSION && verifier.result == VERIFY_REJECTED && !verifier.is_final)
            fall_back_to_inference(&verifier);
    }
    free_chunks(&verifier, verifier.method_scratch.chunks);
    free_chunks(&verifier, verifier.class_scratch.chunks);
    return verifier.result;
}

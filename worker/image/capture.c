#include "worker/gc/references.h"
#include "worker/gc/seal.h"
#include "worker/host/host.h"
#include "worker/image/loans.h"
#include "worker/jit/code.h"
#include "worker/link/rewind.h"
#include "worker/memory/spans.h"
#include "worker/runtime/accounting.h"
#include "worker/runtime/native.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/strings.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* The kernel maps the cached pages around a fault in aligned runs of this size. */
#define REGION_ALIGNMENT (64 * KIB)

enum {
    MOST_ROUNDS = 1000,
    /* A run is charged one part in this many of a shared image, for the pages that it writes. */
    SHARED_IMAGE_PARTS = 8,
};

typedef struct {
    ImageDirectory directory;
    Loans loans;
    ImageRegion *open; /* The region that is being written, or NULL before its first range. */
    uint64_t end;      /* Of the file. */
    uint64_t written;
} Writer;

static _Noreturn void refuse(const char *reason)
{
    char message[256];
    snprintf(message, sizeof message, "cannot make the image: %s", reason);
    host_finish(VERDICT_INTERNAL_ERROR, 0, NULL, message);
}

void image_settle(Thread *thread)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        heap_collect_fully(thread, CAUSE_SYSTEM_GC);
        if (!scheduler_yield(thread))
            return;
        do
            thread_block(thread);
        while (++round < MOST_ROUNDS && scheduler_yield(thread));
    }
    refuse("a thread keeps running");
}

/* The kernel caches a file in runs of pages as long as its writes, and maps those faster than single pages. It breaks
 * up a write from memory that has not been touched, so the bytes are copied first. */
static void write_at(uint64_t offset, const void *bytes, size_t size)
{
    uint8_t piece[REGION_ALIGNMENT];
    for (size_t done = 0; done < size;) {
        size_t length = MIN(size - done, sizeof piece - (offset + done) % sizeof piece);
        memcpy(piece, (const uint8_t *)bytes + done, length);
        bool stays_hole = length == sizeof piece && !piece[0] && memcmp(piece, piece + 1, length - 1) == 0;
        ssize_t count =
            stays_hole ? (ssize_t)length
                       : TEMP_FAILURE_RETRY(pwrite(host_new_image_descriptor(), piece, length, (off_t)(offset + done)));
        if (count < 0)
            refuse(strerror(errno));
        done += (size_t)count;
    }
}

static ImageRegion *add_region(Writer *writer, ImageRegion region)
{
    CHECK(writer->directory.region_count < IMAGE_MOST_REGIONS && region.address % PAGE_BYTES == 0);
    writer->directory.regions[writer->directory.region_count] = region;
    return &writer->directory.regions[writer->directory.region_count++];
}

/* What lies between the ranges of one region stays a hole in the file. */
static void write_own_range(Writer *writer, uintptr_t address, size_t size)
{
    if (!writer->open) {
        uint64_t offset = align_up(writer->end, REGION_ALIGNMENT) + address % REGION_ALIGNMENT;
        writer->open = add_region(writer, (ImageRegion){.address = address, .offset = offset});
    }
    ImageRegion *region = writer->open;
    write_at(region->offset + (address - region->address), (const void *)address, size);
    region->size = align_up(address + size, PAGE_BYTES) - region->address;
    writer->end = region->offset + region->size;
    writer->written += size;
}

/* A loan splits its region, which must stay mapped from end to end. */
static void write_range(uintptr_t address, size_t size, void *context)
{
    Writer *writer = context;
    uintptr_t end = address + size;
    for (const ImageRegion *loan; (loan = loans_first_in(&writer->loans, address, end - address));) {
        write_own_range(writer, address, loan->address - address);
        add_region(writer, *loan);
        address = loan->address + loan->size;
        writer->open = NULL;
    }
    write_own_range(writer, address, end - address);
}

static void write_region(Writer *writer, void (*visit_ranges)(RangeVisitor visit, void *context))
{
    writer->open = NULL;
    visit_ranges(write_range, writer);
}

static void write_arenas(Writer *writer)
{
    heap_visit_sealed_objects(loans_search, &writer->loans);
    spans_visit(ARENA_METADATA, loans_search, &writer->loans);
    loans_close(&writer->loans);
    write_region(writer, globals_visit_memory);
    write_region(writer, heap_visit_sealed_objects);
    write_region(writer, heap_visit_sealed_table);
    for (Arena arena = 0; arena < ARENA_SCRATCH; arena++) {
        writer->open = NULL;
        spans_visit(arena, write_range, writer);
    }
}

static void visit_state(RangeVisitor visit, void *context)
{
    visit(STATE_BASE, STATE_SIZE, context);
}

static size_t unshared_size(void)
{
    size_t size = heap_used_size();
    for (Account account = 0; account <= ACCOUNT_CODE; account++)
        size += ledger_charged(account);
    return size;
}

static Writer write_code(int64_t clock)
{
    Writer writer = {.directory = {.code_size = code_seal(), .clock = clock}, .loans = loans_open()};
    uint64_t borrowed = writer.directory.borrowed_code_size =
        loans_code_size(&writer.loans, writer.directory.code_size);
    write_at(IMAGE_CODE_OFFSET, (const void *)(CODE_BASE + borrowed), writer.directory.code_size - borrowed);
    writer.end = IMAGE_CODE_OFFSET + writer.directory.code_size - borrowed;
    return writer;
}

static void write_ending(Writer *writer, const Buffer *notes)
{
    write_region(writer, visit_state);
    writer->directory.capabilities =
        native_admitted_capabilities() | (host_image_descriptor() >= 0 ? image_read_directory().capabilities : 0);
    writer->directory.notes_offset = writer->end;
    writer->directory.notes_size = notes->size;
    write_at(writer->end, notes->bytes, notes->size);
    CHECK(IMAGE_CACHE_OFFSET + IMAGE_CACHE_SIZE <= IMAGE_CODE_OFFSET);
    write_at(IMAGE_CACHE_OFFSET, image_cache_start, IMAGE_CACHE_SIZE);
    write_at(IMAGE_DIRECTORY_OFFSET, &writer->directory, sizeof writer->directory);
}

void image_capture(Thread *thread, const Buffer *notes, bool is_shared)
{
    scheduler_clear_carriers();
    for (const Thread *other = thread_first(); other; other = thread_next(other)) {
        if (other->c_frames)
            refuse("a thread is waiting inside a native method, a class loader or a static initializer");
    }
    if (ledger_charged(ACCOUNT_FILES))
        refuse("a file is mapped");
    thread->roots = NULL;
    heap_collect_fully(thread, CAUSE_SYSTEM_GC);
    spans_trim();
    size_t unshared = unshared_size();

    Writer writer = write_code(clock_now());
    writer.directory.is_shared = is_shared;
    link_seal();
    heap_seal();
    symbols_seal();
    strings_seal();
    accounting_seal();
    write_arenas(&writer);
    memory_seal();
    ledger_seal(is_shared ? writer.written / SHARED_IMAGE_PARTS : unshared);
    write_ending(&writer, notes);
}

static void copy_region(Writer *writer, ImageRegion region)
{
    uint8_t bytes[REGION_ALIGNMENT];
    uint64_t offset = align_up(writer->end, REGION_ALIGNMENT);
    for (uint64_t done = 0; done < region.size; done += sizeof bytes) {
        size_t size = MIN(sizeof bytes, region.size - done);
        image_read_at(region.offset + done, bytes, size);
        write_at(offset + done, bytes, size);
    }
    region.offset = offset;
    add_region(writer, region);
    writer->end = offset + region.size;
}

static void rewind_state(const ImageRegion *region)
{
    /* The modules whose state is in the metadata arena, or describes it. */
    static const bool stays[STATE_SLOT_COUNT] = {
        [STATE_SPANS] = true,   [STATE_GLOBALS] = true,  [STATE_SYMBOLS] = true, [STATE_CLASSES] = true,
        [STATE_MODULES] = true, [STATE_GATE] = true,     [STATE_SCRIPTS] = true, [STATE_CODE] = true,
        [STATE_DORMANT] = true, [STATE_COMPILER] = true, [STATE_PROGRAM] = true,
    };
    for (size_t slot = 0; slot < STATE_SLOT_COUNT; slot++) {
        if (!stays[slot])
            image_read_at(region->offset + slot * STATE_SLOT_SIZE, (void *)(STATE_BASE + slot * STATE_SLOT_SIZE),
                          STATE_SLOT_SIZE);
    }
}

void image_capture_rewound(void)
{
    ImageDirectory start = image_read_directory();
    Buffer notes;
    image_read_notes(&notes);
    Writer writer = write_code(start.clock);
    symbols_seal();
    size_t metadata_size = memory_used(ARENA_METADATA);
    const ImageRegion *state = NULL;
    for (const ImageRegion *region = start.regions; region < start.regions + start.region_count; region++) {
        if (region->address == STATE_BASE) {
            state = region;
        } else if (region->address == GLOBALS_BASE) {
            image_read_at(region->offset, (void *)GLOBALS_BASE, globals_rewind());
            write_region(&writer, globals_visit_memory);
        } else if (region->address - METADATA_BASE < METADATA_LIMIT) {
            writer.open = NULL;
            spans_visit(ARENA_METADATA, write_range, &writer);
        } else {
            copy_region(&writer, *region);
        }
    }
    CHECK(state);
    spans_abandon(ARENA_STACKS);
    spans_abandon(ARENA_NATIVE);
    spans_seal();
    rewind_state(state);
    ledger_seal(metadata_size);
    write_ending(&writer, &notes);
    buffer_free(&notes);
}

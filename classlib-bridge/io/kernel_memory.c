/* A socket pays for all of its receive buffer, which a peer can fill at any time, and for what is queued to be sent.
 * The kernel enlarges the first as the guest reads, and the second grows as it writes, so both are measured again
 * whenever enough bytes have moved. So are files, by the broker, which alone knows which of them are in RAM. */
#include "classlib-bridge/io/kernel_memory.h"

#include "classlib-bridge/io/state.h"
#include "worker/memory/ledger.h"

#include <fcntl.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>

enum {
    PIPE_CAPACITY = 16 * PAGE_BYTES, /* pipe(7); a worker cannot change it. */
    MEASURE_EVERY = 64 * KIB,
    MEASURE_FILES_EVERY = 256 * KIB,
    PLAIN_BUFFER = 128 * KIB, /* Linux's first size for a receive buffer. */
    /* Together, buffers are left to the kernel's tuning until they take one part in this many of the limit. */
    TUNED_PARTS = 8,
};

static void change_charge(Thread *thread, Account account, size_t before, size_t after)
{
    if (after <= before) {
        ledger_refund(account, before - after);
    } else if (!ledger_try_charge(account, after - before)) {
        heap_collect_fully(thread, CAUSE_ALLOCATION);
        ledger_charge(account, after - before);
    }
}

static void set_charge(Thread *thread, GuestFile *file, size_t charge)
{
    change_charge(thread, ACCOUNT_BUFFERS, file->buffer_charge, charge);
    file->buffer_charge = charge;
}

void kernel_memory_charge_pipe(Thread *thread, GuestFile *end)
{
    set_charge(thread, end, PIPE_CAPACITY);
}

/* Setting a size also ends the tuning. The kernel doubles the value. */
static void shrink(int socket, int option, uint32_t *size)
{
    if (*size > PLAIN_BUFFER && setsockopt(socket, SOL_SOCKET, option, &(int){PLAIN_BUFFER / 2}, sizeof(int)) == 0)
        *size = PLAIN_BUFFER;
}

static size_t charge_for(const uint32_t *memory)
{
    return (size_t)MAX(memory[SK_MEMINFO_RCVBUF], memory[SK_MEMINFO_RMEM_ALLOC]) + memory[SK_MEMINFO_WMEM_QUEUED] +
           MEASURE_EVERY;
}

void kernel_memory_measure_socket(Thread *thread, GuestFile *socket)
{
    uint32_t memory[SK_MEMINFO_VARS] = {0};
    CHECK(getsockopt(socket->kernel, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){sizeof memory}) == 0);
    if (ledger_charged(ACCOUNT_BUFFERS) - socket->buffer_charge + charge_for(memory) > ledger_budget() / TUNED_PARTS) {
        shrink(socket->kernel, SO_RCVBUF, &memory[SK_MEMINFO_RCVBUF]);
        shrink(socket->kernel, SO_SNDBUF, &memory[SK_MEMINFO_SNDBUF]);
    }
    socket->unmeasured = 0;
    set_charge(thread, socket, charge_for(memory));
}

void kernel_memory_note_transfer(Thread *thread, GuestFile *file, int64_t count)
{
    if (count <= 0 || file->kind != KIND_SOCKET)
        return;
    file->unmeasured += (size_t)count;
    if (file->unmeasured >= MEASURE_EVERY)
        kernel_memory_measure_socket(thread, file);
}

static void refund_files(void)
{
    size_t charged = ledger_charged(ACCOUNT_RAM_FILES);
    if (charged >= MEASURE_FILES_EVERY)
        ledger_refund(ACCOUNT_RAM_FILES, charged - MIN(charged, host_files_in_ram()));
}

void kernel_memory_note_growth(Thread *thread, uint64_t size)
{
    io_state->unmeasured_growth += size;
    if (io_state->unmeasured_growth < MEASURE_FILES_EVERY)
        return;
    io_state->unmeasured_growth = 0;
    host_watch_removals(refund_files);
    change_charge(thread, ACCOUNT_RAM_FILES, ledger_charged(ACCOUNT_RAM_FILES), host_files_in_ram());
}

void kernel_memory_refund(GuestFile *file)
{
    if (file->inode && ((file->flags & O_ACCMODE) != O_RDONLY || host_has_lingering_files()))
        refund_files();
    ledger_refund(ACCOUNT_BUFFERS, file->buffer_charge);
    file->buffer_charge = 0;
}

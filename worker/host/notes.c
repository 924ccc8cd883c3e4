/* The worker's side of shared/notes.h. */
#include "worker/host/state.h"

void host_accept_wishes(void)
{
    if (host_state.channel)
        atomic_store(&host_state.channel->takes_wishes, 1);
}

uint32_t host_take_wishes(void)
{
    Channel *channel = host_state.channel;
    return channel && atomic_load(&channel->wishes) ? atomic_exchange(&channel->wishes, 0) : 0;
}

void host_notes_clear(void)
{
    if (host_state.channel)
        atomic_store(&host_state.channel->notes_size, 0);
}

size_t host_notes_room(void)
{
    return host_state.channel ? NOTES_CAPACITY - atomic_load(&host_state.channel->notes_size) : 0;
}

void host_note(Note note, const char *text)
{
    size_t length = strnlen(text, NOTE_TEXT_CAPACITY - 1);
    size_t size = sizeof note + length + 1;
    if (size > host_notes_room())
        return;
    uint8_t *end = host_state.channel->notes + atomic_load(&host_state.channel->notes_size);
    memcpy(end, &note, sizeof note);
    memcpy(end + sizeof note, text, length);
    end[size - 1] = '\0';
    atomic_fetch_add(&host_state.channel->notes_size, (uint32_t)size);
}

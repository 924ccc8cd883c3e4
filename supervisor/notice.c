#include "supervisor/notice.h"

#include "shared/broker.h"

#include <stdio.h>
#include <unistd.h>

void notice_send(NoticeKind kind, Capability capability, uint64_t bytes, const char *text)
{
    Notice notice = {.kind = kind, .capability = capability, .bytes = bytes};
    snprintf(notice.text, sizeof notice.text, "%s", text);
    if (!packet_send(BROKER_NOTICE_SOCKET, &notice, sizeof notice, -1, 0))
        _exit(1);
}

void notice_send_last(NoticeKind kind, const char *text)
{
    notice_send(kind, CAPABILITY_UNSET, 0, text);
    for (;;)
        pause();
}

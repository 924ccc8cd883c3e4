/* cordon-files: the file broker as a program, for a supervisor whose memory it must not have a copy of. */
#include "supervisor/files/broker.h"
#include "supervisor/notice.h"

#include <unistd.h>

int main(void)
{
    Buffer encoded = {0};
    uint8_t part[4 * KIB];
    for (ssize_t size; (size = pread(STDIN_FILENO, part, sizeof part, (off_t)encoded.size)) > 0;)
        buffer_append(&encoded, part, (size_t)size);
    Job job = job_default();
    Grants given = {0};
    pid_t worker;
    if (file_broker_decode(reader_of(encoded.bytes, encoded.size), &job, &given, &worker) != STATUS_OK)
        notice_send_last(NOTICE_FAILURE, "cordon and cordon-files are from different builds");
    file_broker_run(&job, &given, worker);
    _exit(0);
}

/* A loopback server for tests: prints its port, then greets each client and logs it on stderr. */
#include "shared/base.h"

#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 8) == 0);
    CHECK(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    dprintf(STDOUT_FILENO, "%u\n", ntohs(address.sin_port));
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
        fputs("client\n", stderr);
        dprintf(client, "hello ");
    }
    return 1;
}

/* stopwatch INPUT PROGRAM [ARGUMENT...]: runs the program with that file as its stdin and without a stdout, and prints
 * the microseconds from before its start to after its end. A shell's own fork would be a tenth of the shortest run. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

int main(int count, char **words)
{
    posix_spawn_file_actions_t actions;
    if (count < 3 || posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, words[1], O_RDONLY, 0) != 0 ||
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) != 0)
        return 2;
    pid_t child;
    int status;
    long long start = microseconds();
    if (posix_spawn(&child, words[2], &actions, NULL, words + 2, environ) != 0 || waitpid(child, &status, 0) != child)
        return 2;
    printf("%lld\n", microseconds() - start);
    return status != 0;
}

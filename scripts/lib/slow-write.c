/* For LD_PRELOAD: every write to the first live log that a relay writes to takes 900 ms. */
#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int slow_file = -1;

static int is_live_log(int file) {
    char link[32], path[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/live/");
}

ssize_t write(int file, const void *bytes, size_t size) {
    if (slow_file < 0 && is_live_log(file)) slow_file = file;
    if (file == slow_file) usleep(900 * 1000);
    return syscall(SYS_write, file, bytes, size);
}

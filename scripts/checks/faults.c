/* Preloaded into linkfold by the fault checks. It numbers each write, sync and rename under $FAULT_FOLDER, logs it to
 * $FAULT_LOG, and spoils number $FAULT_AT in the way that $FAULT names:
 *
 *   error  that call fails
 *   full   that write stores half its bytes, and every later write finds the disk full
 *   kill   the process is killed, after half the bytes of a write
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum verdict { PASS, FAIL, HALF };

static atomic_long calls;

static int is_fault(const char *name) { return getenv("FAULT") && !strcmp(getenv("FAULT"), name); }

static enum verdict judge(const char *call, const char *path) {
    const char *folder = getenv("FAULT_FOLDER"), *log = getenv("FAULT_LOG");
    if (!folder || strncmp(path, folder, strlen(folder))) return PASS;
    if (log) {
        char line[PATH_MAX + 16];
        int file = open(log, O_WRONLY | O_APPEND | O_CREAT, 0600);
        syscall(SYS_write, file, line, snprintf(line, sizeof line, "%s %s\n", call, path));
        close(file);
    }
    long number = ++calls, at = getenv("FAULT_AT") ? atol(getenv("FAULT_AT")) : LONG_MAX;
    int is_write = !strcmp(call, "write");
    errno = is_fault("full") ? ENOSPC : EIO;
    if (number != at) return number > at && is_write && is_fault("full") ? FAIL : PASS;
    if (is_write && !is_fault("error")) return HALF;
    if (is_fault("kill")) raise(SIGKILL);
    return FAIL;
}

static enum verdict judge_file(const char *call, int file) {
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) < 0 ? PASS : judge(call, path);
}

static ssize_t spoil_write(long call, int file, const void *bytes, size_t length, off64_t offset) {
    enum verdict verdict = judge_file("write", file);
    if (verdict == FAIL) return -1;
    ssize_t written = syscall(call, file, bytes, verdict == HALF ? (length + 1) / 2 : length, offset);
    if (verdict == HALF && is_fault("kill")) raise(SIGKILL);
    return written;
}

ssize_t write(int file, const void *bytes, size_t length) { return spoil_write(SYS_write, file, bytes, length, 0); }

ssize_t pwrite64(int file, const void *bytes, size_t length, off64_t offset) {
    return spoil_write(SYS_pwrite64, file, bytes, length, offset);
}

int fsync(int file) { return judge_file("sync", file) == PASS ? syscall(SYS_fsync, file) : -1; }

int rename(const char *from, const char *to) {
    return judge("rename", from) == PASS ? renameat(AT_FDCWD, from, AT_FDCWD, to) : -1;
}

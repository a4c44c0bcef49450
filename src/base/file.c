#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/jobs.h"

int file_open(Context *context, const char *path, size_t *size)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* opening a pipe must not wait */
    struct stat status;
    if (file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
        *size = (size_t)status.st_size;
        return file;
    }
    record_failure(context, OMBRA_ERROR, "%s: %s", path, file < 0 ? strerror(errno) : "not a regular file");
    if (file >= 0)
        close(file);
    return -1;
}

bool file_read_next(Context *context, int file, const char *path, void *data, size_t *size)
{
    size_t done = 0;
    for (ssize_t got; (got = read(file, (char *)data + done, *size - done)) != 0;) {
        if (got < 0 && errno != EINTR)
            return fail(context, "%s: %s", path, strerror(errno));
        done += got > 0 ? (size_t)got : 0;
    }
    *size = done;
    return true;
}

bool file_read(Arena *arena, const char *path, Bytes *bytes)
{
    size_t size;
    int file = file_open(arena->context, path, &size);
    if (file < 0)
        return false;
    uint8_t *data = ARENA_RAW(arena, uint8_t, size + 1);
    bool ok = data && file_read_next(arena->context, file, path, data, &size);
    close(file);
    if (ok) {
        data[size] = 0;
        *bytes = (Bytes){data, size};
    }
    return ok;
}

static bool write_all(int file, Bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t put = write(file, bytes.data + done, bytes.size - done);
        if (put < 0 && errno != EINTR)
            return false;
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

static void make_parent_folders(char *path)
{
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(path, 0777); /* if it matters that this failed, opening the file says why */
        *slash = '/';
    }
}

static bool write_then_rename(char *temporary, const char *path, Bytes bytes)
{
    make_parent_folders(temporary);
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    bool written = write_all(file, bytes);
    if (close(file) == 0 && written && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

/* Renaming would replace a device, or a link such as /dev/stdout while that stream goes to a file. */
static bool is_replaceable(const char *path)
{
    struct stat link, target, stream;
    if (lstat(path, &link) != 0 || stat(path, &target) != 0)
        return true;
    for (int file = 0; S_ISLNK(link.st_mode) && file <= STDERR_FILENO; file++)
        if (fstat(file, &stream) == 0 && stream.st_dev == target.st_dev && stream.st_ino == target.st_ino)
            return false;
    return S_ISREG(target.st_mode);
}

bool file_write(Context *context, const char *path, Bytes bytes)
{
    if (strcmp(path, "-") == 0)
        return write_all(STDOUT_FILENO, bytes) || fail(context, "standard output: %s", strerror(errno));
    if (!is_replaceable(path))
        return fail(context, "%s: cannot write: not a regular file", path);
    Buffer temporary = {.context = context};
    int kept = (int)(path_file_name(path) - path) + 200; /* with the ending, within NAME_MAX */
    sigset_t before = block_interrupts();                /* so that none leaves the temporary file behind */
    bool ok =
        buffer_print(&temporary, "%.*s.%ld-%.0f.part", kept, path, (long)getpid(), clock_seconds() * 1e9) &&
        (write_then_rename(temporary.data, path, bytes) ||
         fail(context, "%s: cannot write: %s", path, strerror(errno)));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    buffer_free(&temporary);
    return ok;
}

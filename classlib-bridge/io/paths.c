#include "classlib-bridge/io/paths.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *path;
    GuestFileKind kind;
} devices[] = {
    {"/dev/null", KIND_NULL},   {"/dev/random", KIND_RANDOM}, {"/dev/urandom", KIND_RANDOM},
    {"/dev/stdin", KIND_STDIN}, {"/dev/stdout", KIND_STDOUT}, {"/dev/stderr", KIND_STDERR},
    {"/dev/fd/0", KIND_STDIN},  {"/dev/fd/1", KIND_STDOUT},   {"/dev/fd/2", KIND_STDERR},
};

int path_from_string(Ref string, Path *path)
{
    size_t length = string_encode(string, ENCODING_UTF8, path->text, sizeof path->text);
    if (length >= sizeof path->text)
        return -ENAMETOOLONG;
    return strlen(path->text) == length ? 0 : -EINVAL;
}

bool path_is_device(const char *path, GuestFileKind *kind)
{
    /* Collapsed, because -Djava.security.egd=file:/dev/./urandom is a habit of Java users. */
    char plain[32];
    if (!text_after(path, "/dev/") || snprintf(plain, sizeof plain, "%s", path) >= (int)sizeof plain)
        return false;
    path_collapse(plain);
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (text_equal(plain, devices[i].path)) {
            *kind = devices[i].kind;
            return true;
        }
    }
    return false;
}

void device_stat(GuestFileKind kind, struct stat *out)
{
    mode_t type = kind == KIND_NULL || kind == KIND_RANDOM ? S_IFCHR : S_IFIFO;
    *out = (struct stat){.st_mode = type | 0666, .st_ino = kind + 1U, .st_nlink = 1, .st_blksize = 4 * KIB};
}

int path_stat(const char *path, bool follow_links, struct stat *out)
{
    GuestFileKind kind;
    if (!path_is_device(path, &kind))
        return host_stat(path, follow_links, out);
    device_stat(kind, out);
    return 0;
}

int path_access(const char *path, int mode)
{
    GuestFileKind kind;
    if (!path_is_device(path, &kind))
        return host_access(path, mode);
    return mode & X_OK ? -EACCES : 0;
}

int path_resolve(const char *path, Path *out)
{
    GuestFileKind kind;
    if (!path_is_device(path, &kind)) {
        int length = host_realpath(path, out->text, sizeof out->text);
        return MIN(length, 0);
    }
    snprintf(out->text, sizeof out->text, "%s", path);
    path_collapse(out->text);
    return 0;
}

void path_collapse(char *path)
{
    /* The result so far is path[0, end), with no slash at its end; it never overtakes `next`. */
    char *end = path;
    const char *next = path;
    while (*(next += strspn(next, "/"))) {
        size_t length = strcspn(next, "/");
        if (length == 2 && next[0] == '.' && next[1] == '.') {
            char *slash = memrchr(path, '/', (size_t)(end - path));
            end = slash ? slash : path;
        } else if (length != 1 || next[0] != '.') {
            *end++ = '/';
            memmove(end, next, length);
            end += length;
        }
        next += length;
    }
    if (end == path)
        *end++ = '/';
    *end = '\0';
}

int path_canonicalize(const char *path, Path *out)
{
    Path prefix;
    size_t length = strlen(path);
    if (path[0] != '/' || length >= sizeof prefix.text)
        return path[0] != '/' ? -EINVAL : -ENAMETOOLONG;
    memcpy(prefix.text, path, length + 1);
    int error = path_resolve(prefix.text, out);
    while (length > 0 && (error == -ENOENT || error == -ENOTDIR || error == -EACCES || error == -ELOOP)) {
        length = (size_t)(strrchr(prefix.text, '/') - prefix.text);
        prefix.text[length] = '\0';
        if (length > 0)
            error = path_resolve(prefix.text, out);
    }
    if (length == 0 || error == -HOST_DENIED) {
        out->text[0] = '\0';
        length = 0;
    } else if (error < 0) {
        return error;
    }
    size_t resolved = strlen(out->text);
    size_t rest = strlen(path + length) + 1;
    if (resolved + rest > sizeof out->text)
        return -ENAMETOOLONG;
    memcpy(out->text + resolved, path + length, rest);
    path_collapse(out->text);
    return 0;
}

/* Reads until the buffer is full, so that a small directory is detached before its first name is seen. */
static int listing_refill(Listing *listing)
{
    listing->next = listing->end = 0;
    while (!listing->is_complete && sizeof listing->entries - listing->end >= sizeof(struct dirent64)) {
        int kernel = guest_file_kernel(listing->number, -ENOTDIR);
        if (kernel < 0)
            return kernel;
        int64_t size =
            kernel_result(getdents64(kernel, listing->entries + listing->end, sizeof listing->entries - listing->end));
        if (size > 0) {
            listing->end += (uint32_t)size;
        } else if (size == 0 || size == -ENOENT) { /* A directory that was removed is empty. */
            listing->is_complete = true;
            guest_file_detach(listing->number);
        } else {
            return (int)size;
        }
    }
    return 0;
}

int listing_next(Listing *listing, const char **name)
{
    for (;;) {
        int error = listing->next == listing->end ? listing_refill(listing) : 0;
        if (error < 0 || listing->end == 0)
            return error;
        const char *entry = listing->entries + listing->next;
        uint16_t size;
        memcpy(&size, entry + offsetof(struct dirent64, d_reclen), sizeof size);
        listing->next += size;
        *name = entry + offsetof(struct dirent64, d_name);
        if (!text_equal(*name, ".") && !text_equal(*name, ".."))
            return 1;
    }
}

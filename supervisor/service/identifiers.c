#include "supervisor/service/identifiers.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

static void write_hexadecimal(char *out, const uint8_t *bytes, size_t length)
{
    for (size_t index = 0; index < length; index++)
        out[index] = "0123456789abcdef"[bytes[index / 2] >> (index % 2 ? 0 : 4) & 15];
    out[length] = '\0';
}

Digest digest_of(Reader bytes)
{
    static EVP_MD *sha256; /* Finding it costs more than the digest of a token. */
    if (!sha256)
        sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
    Digest digest;
    uint8_t raw[EVP_MAX_MD_SIZE];
    CHECK(EVP_Digest(bytes.next, bytes.left, raw, NULL, sha256, NULL));
    write_hexadecimal(digest.text, raw, sizeof digest.text - 1);
    return digest;
}

void random_hexadecimal(char *out, size_t length)
{
    uint8_t raw[32];
    CHECK(length <= 2 * sizeof raw && RAND_bytes(raw, (int)(length + 1) / 2) == 1);
    write_hexadecimal(out, raw, length);
}

/* Each request takes one, so the bytes are drawn for many at once. */
void random_uuid(char *out)
{
    enum { LENGTH = 36 };
    static uint8_t drawn[128][LENGTH / 2];
    static size_t left;
    if (left == 0) {
        CHECK(RAND_bytes((uint8_t *)drawn, sizeof drawn) == 1);
        left = COUNT_OF(drawn);
    }
    write_hexadecimal(out, drawn[--left], LENGTH);
    out[8] = out[13] = out[18] = out[23] = '-';
    out[14] = '4';
    out[19] = "89ab"[out[19] & 3];
}

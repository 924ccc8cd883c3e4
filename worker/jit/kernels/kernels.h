/* worker/jit/kernels/kernels.h: C functions that compiled code calls in place of methods of the class library.
 *
 * A kernel takes the method's arguments in order, at most eight of them not floating: a Ref for a reference, int32_t
 * for an int or anything narrower. It neither allocates, throws nor blocks. It returns what the method would, as
 * int64_t unless that is floating. It checks all its arguments, since the library's own callers are not its only ones;
 * and for any that it does not want, it changes nothing and returns KERNEL_DECLINED, after which that call site runs
 * the Java code. A kernel for a method that returns a long or a floating value cannot decline. */
#ifndef CORDON_WORKER_JIT_KERNELS_KERNELS_H
#define CORDON_WORKER_JIT_KERNELS_KERNELS_H

#include "worker/types.h"

#include <math.h>

#define KERNEL_DECLINED INT64_MIN

typedef enum { KERNEL_WRITES, KERNEL_READS } KernelEffect;

/*    class, method, descriptor, effect on the heap, function */
/* clang-format off */
#define KERNELS(X) \
    X("java/lang/StringLatin1", "compareTo", "([B[B)I", KERNEL_READS, kernel_latin1_compare) \
    X("java/lang/StringUTF16", "compareTo", "([B[B)I", KERNEL_READS, kernel_utf16_compare) \
    X("java/lang/StringLatin1", "indexOfChar", "([BIII)I", KERNEL_READS, kernel_latin1_find_char) \
    X("java/lang/StringUTF16", "indexOfChar", "([BIII)I", KERNEL_READS, kernel_utf16_find_char) \
    X("java/lang/StringLatin1", "indexOf", "([BI[BII)I", KERNEL_READS, kernel_latin1_find) \
    X("java/lang/StringUTF16", "indexOfUnsafe", "([BI[BII)I", KERNEL_READS, kernel_utf16_find) \
    X("java/lang/StringUTF16", "indexOfLatin1Unsafe", "([BI[BII)I", KERNEL_READS, kernel_utf16_find_latin1) \
    X("java/lang/StringLatin1", "inflate", "([BI[CII)V", KERNEL_WRITES, kernel_inflate_to_chars) \
    X("java/lang/StringLatin1", "inflate", "([BI[BII)V", KERNEL_WRITES, kernel_inflate_to_utf16) \
    X("java/lang/StringUTF16", "compress", "([CI[BII)I", KERNEL_WRITES, kernel_compress_chars) \
    X("java/lang/StringUTF16", "compress", "([BI[BII)I", KERNEL_WRITES, kernel_compress_utf16) \
    X("java/lang/StringUTF16", "getChars", "([BII[CI)V", KERNEL_WRITES, kernel_utf16_to_chars) \
    X("java/lang/StringCoding", "countPositives", "([BII)I", KERNEL_READS, kernel_count_positives) \
    X("java/lang/StringCoding", "implEncodeISOArray", "([BI[BII)I", KERNEL_WRITES, kernel_compress_utf16) \
    X("java/lang/StringCoding", "implEncodeAsciiArray", "([CI[BII)I", KERNEL_WRITES, kernel_encode_ascii) \
    X("sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I", KERNEL_WRITES, kernel_compress_chars) \
    X("jdk/internal/util/ArraysSupport", "vectorizedHashCode", "(Ljava/lang/Object;IIII)I", \
      KERNEL_READS, kernel_hash) \
    X("jdk/internal/util/ArraysSupport", "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", \
      KERNEL_READS, kernel_mismatch) \
    X("java/util/Arrays", "fill", "([ZZ)V", KERNEL_WRITES, kernel_fill_bytes) \
    X("java/util/Arrays", "fill", "([ZIIZ)V", KERNEL_WRITES, kernel_fill_bytes_range) \
    X("java/util/Arrays", "fill", "([BB)V", KERNEL_WRITES, kernel_fill_bytes) \
    X("java/util/Arrays", "fill", "([BIIB)V", KERNEL_WRITES, kernel_fill_bytes_range) \
    X("java/util/Arrays", "fill", "([CC)V", KERNEL_WRITES, kernel_fill_chars) \
    X("java/util/Arrays", "fill", "([CIIC)V", KERNEL_WRITES, kernel_fill_chars_range) \
    X("java/util/Arrays", "fill", "([SS)V", KERNEL_WRITES, kernel_fill_chars) \
    X("java/util/Arrays", "fill", "([SIIS)V", KERNEL_WRITES, kernel_fill_chars_range) \
    X("java/util/Arrays", "fill", "([II)V", KERNEL_WRITES, kernel_fill_ints) \
    X("java/util/Arrays", "fill", "([IIII)V", KERNEL_WRITES, kernel_fill_ints_range) \
    X("java/util/Arrays", "fill", "([JJ)V", KERNEL_WRITES, kernel_fill_longs) \
    X("java/util/Arrays", "fill", "([JIIJ)V", KERNEL_WRITES, kernel_fill_longs_range) \
    X("jdk/internal/cordon/PrimitiveSort", "sortPiece", "(Ljava/lang/Object;II)V", KERNEL_WRITES, kernel_sort) \
    X("jdk/internal/misc/Unsafe", "copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V", \
      KERNEL_WRITES, kernel_copy_memory) \
    X("jdk/internal/misc/Unsafe", "setMemory0", "(Ljava/lang/Object;JJB)V", KERNEL_WRITES, kernel_set_memory) \
    X("java/lang/System", "nanoTime", "()J", KERNEL_WRITES, clock_now) \
    X("java/lang/System", "currentTimeMillis", "()J", KERNEL_WRITES, kernel_current_millis) \
    X("jdk/internal/misc/VM", "getNanoTimeAdjustment", "(J)J", KERNEL_WRITES, kernel_nanos_since) \
    X("java/lang/Thread", "scopedValueCache", "()[Ljava/lang/Object;", KERNEL_READS, kernel_scoped_value_cache) \
    X("java/lang/Thread", "setScopedValueCache", "([Ljava/lang/Object;)V", \
      KERNEL_READS, kernel_set_scoped_value_cache) \
    X("java/lang/Math", "sin", "(D)D", KERNEL_READS, kernel_sin) \
    X("java/lang/Math", "cos", "(D)D", KERNEL_READS, kernel_cos) \
    X("java/lang/Math", "tan", "(D)D", KERNEL_READS, kernel_tan) \
    X("java/lang/Math", "exp", "(D)D", KERNEL_READS, exp) \
    X("java/lang/Math", "log", "(D)D", KERNEL_READS, log) \
    X("java/lang/Math", "pow", "(DD)D", KERNEL_READS, kernel_pow) \
    X("java/math/BigInteger", "implMultiplyToLen", "([II[II[I)[I", KERNEL_WRITES, kernel_big_multiply) \
    X("java/math/BigInteger", "implSquareToLen", "([II[II)[I", KERNEL_WRITES, kernel_big_square) \
    X("java/math/BigInteger", "implMulAdd", "([I[IIII)I", KERNEL_WRITES, kernel_big_multiply_add) \
    X("java/math/BigInteger", "implMontgomeryMultiply", "([I[I[IIJ[I)[I", KERNEL_WRITES, kernel_montgomery_multiply) \
    X("java/math/BigInteger", "implMontgomerySquare", "([I[IIJ[I)[I", KERNEL_WRITES, kernel_montgomery_square) \
    X("java/math/BigInteger", "shiftLeftImplWorker", "([I[IIII)V", KERNEL_WRITES, kernel_big_shift_left) \
    X("java/math/BigInteger", "shiftRightImplWorker", "([I[IIII)V", KERNEL_WRITES, kernel_big_shift_right) \
    X("java/math/MutableBigInteger", "mulsub", "([I[IIII)I", KERNEL_WRITES, kernel_big_multiply_subtract) \
    X("java/util/zip/CRC32", "updateBytes0", "(I[BII)I", KERNEL_READS, kernel_crc32) \
    X("java/util/zip/CRC32C", "updateBytes", "(I[BII)I", KERNEL_READS, kernel_crc32c) \
    X("java/util/zip/Adler32", "updateBytes", "(I[BII)I", KERNEL_READS, kernel_adler32) \
    X("java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V", KERNEL_WRITES, kernel_base64_encode) \
    X("java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I", KERNEL_WRITES, kernel_base64_decode) \
    X("sun/security/provider/MD5", "implCompress0", "([BI)V", KERNEL_WRITES, kernel_md5) \
    X("sun/security/provider/SHA", "implCompress0", "([BI)V", KERNEL_WRITES, kernel_sha1) \
    X("sun/security/provider/SHA2", "implCompress0", "([BI)V", KERNEL_WRITES, kernel_sha256) \
    X("sun/security/provider/SHA5", "implCompress0", "([BI)V", KERNEL_WRITES, kernel_sha512) \
    X("com/sun/crypto/provider/AESCrypt", "implEncryptBlock", "([BI[BI)V", KERNEL_WRITES, kernel_aes_encrypt) \
    X("com/sun/crypto/provider/AESCrypt", "implDecryptBlock", "([BI[BI)V", KERNEL_WRITES, kernel_aes_decrypt) \
    X("com/sun/crypto/provider/ElectronicCodeBook", "implECBEncrypt", "([BII[BI)I", \
      KERNEL_WRITES, kernel_ecb_encrypt) \
    X("com/sun/crypto/provider/ElectronicCodeBook", "implECBDecrypt", "([BII[BI)I", \
      KERNEL_WRITES, kernel_ecb_decrypt) \
    X("com/sun/crypto/provider/CipherBlockChaining", "implEncrypt", "([BII[BI)I", KERNEL_WRITES, kernel_cbc_encrypt) \
    X("com/sun/crypto/provider/CipherBlockChaining", "implDecrypt", "([BII[BI)I", KERNEL_WRITES, kernel_cbc_decrypt) \
    X("com/sun/crypto/provider/CounterMode", "implCrypt", "([BII[BI)I", KERNEL_WRITES, kernel_counter_mode) \
    X("com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V", KERNEL_WRITES, kernel_ghash)
/* clang-format on */

/* strings.c */
/* For the intrinsic of String.equals, which has found the arrays equally long. */
int32_t kernel_bytes_equal(Ref first, Ref second);
int64_t kernel_latin1_compare(Ref first, Ref second);
int64_t kernel_utf16_compare(Ref first, Ref second);
int64_t kernel_latin1_find_char(Ref text, int32_t unit, int32_t from, int32_t end);
int64_t kernel_utf16_find_char(Ref text, int32_t unit, int32_t from, int32_t end);
int64_t kernel_latin1_find(Ref text, int32_t length, Ref part, int32_t part_length, int32_t from);
int64_t kernel_utf16_find(Ref text, int32_t length, Ref part, int32_t part_length, int32_t from);
int64_t kernel_utf16_find_latin1(Ref text, int32_t length, Ref part, int32_t part_length, int32_t from);

/* coding.c */
int64_t kernel_count_positives(Ref array, int32_t offset, int32_t count);
int64_t kernel_inflate_to_chars(Ref source, int32_t from, Ref target, int32_t to, int32_t count);
int64_t kernel_inflate_to_utf16(Ref source, int32_t from, Ref target, int32_t to, int32_t count);
int64_t kernel_compress_chars(Ref source, int32_t from, Ref target, int32_t to, int32_t count);
int64_t kernel_compress_utf16(Ref source, int32_t from, Ref target, int32_t to, int32_t count);
int64_t kernel_encode_ascii(Ref source, int32_t from, Ref target, int32_t to, int32_t count);
int64_t kernel_utf16_to_chars(Ref source, int32_t from, int32_t end, Ref target, int32_t to);

/* arrays.c */
int64_t kernel_hash(Ref array, int32_t from, int32_t count, int32_t initial, int32_t type);
int64_t kernel_mismatch(Ref first, int64_t first_offset, Ref second, int64_t second_offset, int32_t count,
                        int32_t shift);
int64_t kernel_fill_bytes(Ref array, int32_t value);
int64_t kernel_fill_bytes_range(Ref array, int32_t from, int32_t end, int32_t value);
int64_t kernel_fill_chars(Ref array, int32_t value);
int64_t kernel_fill_chars_range(Ref array, int32_t from, int32_t end, int32_t value);
int64_t kernel_fill_ints(Ref array, int32_t value);
int64_t kernel_fill_ints_range(Ref array, int32_t from, int32_t end, int32_t value);
int64_t kernel_fill_longs(Ref array, int64_t value);
int64_t kernel_fill_longs_range(Ref array, int32_t from, int32_t end, int64_t value);

/* sorting.c. Both run on any processor. */
int64_t kernel_sort(Ref array, int32_t from, int32_t end);
/* One step of the same: see PrimitiveSort.split. */
int64_t kernel_sort_split(Ref array, int32_t from, int32_t end);

/* raw_memory.c */
int64_t kernel_copy_memory(Ref unsafe, Ref source, int64_t from, Ref target, int64_t to, int64_t size);
int64_t kernel_set_memory(Ref unsafe, Ref target, int64_t to, int64_t size, int32_t value);

/* clocks.c. Their rows say that they write, which keeps each call in its place. */
int64_t kernel_current_millis(void);
int64_t kernel_nanos_since(int64_t epoch_second);

/* scoped_values.c */
int64_t kernel_scoped_value_cache(void);
int64_t kernel_set_scoped_value_cache(Ref cache);

/* math.c */
double kernel_sin(double angle);
double kernel_cos(double angle);
double kernel_tan(double angle);
double kernel_pow(double base, double exponent);
/* The % operator, for compiled code alone. */
double kernel_double_remainder(double dividend, double divisor);
float kernel_float_remainder(float dividend, float divisor);

/* big_integers.c */
int64_t kernel_big_multiply(Ref x, int32_t x_length, Ref y, int32_t y_length, Ref z);
int64_t kernel_big_square(Ref x, int32_t length, Ref z, int32_t z_length);
int64_t kernel_montgomery_multiply(Ref a, Ref b, Ref n, int32_t length, int64_t inverse, Ref product);
int64_t kernel_montgomery_square(Ref a, Ref n, int32_t length, int64_t inverse, Ref product);
int64_t kernel_big_multiply_add(Ref target, Ref source, int32_t offset, int32_t count, int32_t factor);
int64_t kernel_big_multiply_subtract(Ref self, Ref target, Ref source, int32_t factor, int32_t count, int32_t offset);
int64_t kernel_big_shift_left(Ref target, Ref source, int32_t to, int32_t bits, int32_t count);
int64_t kernel_big_shift_right(Ref target, Ref source, int32_t to, int32_t bits, int32_t count);

/* checksums.c */
int64_t kernel_crc32(int32_t value, Ref array, int32_t offset, int32_t count);
int64_t kernel_crc32c(int32_t value, Ref array, int32_t offset, int32_t end);
int64_t kernel_adler32(int32_t value, Ref array, int32_t offset, int32_t count);

/* base64.c */
int64_t kernel_base64_encode(Ref encoder, Ref source, int32_t from, int32_t end, Ref target, int32_t to,
                             int32_t is_url);
int64_t kernel_base64_decode(Ref decoder, Ref source, int32_t from, int32_t end, Ref target, int32_t to, int32_t is_url,
                             int32_t is_mime);

/* digests.c */
int64_t kernel_md5(Ref digest, Ref input, int32_t offset);
int64_t kernel_sha1(Ref digest, Ref input, int32_t offset);
int64_t kernel_sha256(Ref digest, Ref input, int32_t offset);
int64_t kernel_sha512(Ref digest, Ref input, int32_t offset);

/* aes.c */
int64_t kernel_aes_encrypt(Ref cipher, Ref input, int32_t from, Ref output, int32_t to);
int64_t kernel_aes_decrypt(Ref cipher, Ref input, int32_t from, Ref output, int32_t to);
int64_t kernel_ecb_encrypt(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to);
int64_t kernel_ecb_decrypt(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to);
int64_t kernel_cbc_encrypt(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to);
int64_t kernel_cbc_decrypt(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to);
int64_t kernel_counter_mode(Ref mode, Ref input, int32_t from, int32_t size, Ref output, int32_t to);
int64_t kernel_ghash(Ref input, int32_t from, int32_t blocks, Ref state, Ref key);

#endif

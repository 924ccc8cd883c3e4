package compiler;

import static support.Check.print;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import support.Digest;

/** Checksums, digests, ciphers and Base64 at every short length and offset, and a few long ones. */
public class CryptoKernels {
    interface Operation {
        int apply(int offset, int length) throws GeneralSecurityException;
    }

    static final byte[] DATA = new byte[70_000];

    static void sweep(String label, int rounds, Operation operation) {
        Digest digest = new Digest();
        for (int i = 0; i < 300 * rounds; i++) {
            int length = i % 300 == 299 ? 66_000 / rounds : i % 300;
            try {
                digest.add(operation.apply(i % 37, length));
            } catch (GeneralSecurityException | IllegalArgumentException | IndexOutOfBoundsException e) {
                digest.add(e.getClass().getName());
            }
        }
        print(label, digest);
    }

    static void checksums() {
        byte[] ones = new byte[DATA.length];
        Arrays.fill(ones, (byte) -1);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            sweep(checksum.getClass().getName(), 3, (offset, length) -> {
                checksum.update(DATA, offset, length);
                checksum.update(ones, offset, length > 300 ? 69_000 : length);
                checksum.update(DATA, length == 250 ? DATA.length - offset : 0, 9);
                return (int) checksum.getValue();
            });
        }
    }

    static byte[] crypt(Cipher cipher, int direction, int keySize, byte[] input, int split)
            throws GeneralSecurityException {
        String name = cipher.getAlgorithm();
        SecretKeySpec key = new SecretKeySpec(DATA, split, keySize, name.substring(0, 3));
        // The low half of the counter is about to overflow.
        byte[] start = Arrays.copyOf(DATA, cipher.getBlockSize());
        Arrays.fill(start, start.length / 2, start.length - 1, (byte) -1);
        start[start.length - 1] = (byte) -split;
        cipher.init(direction, key,
                    name.contains("ECB") ? null
                    : name.contains("GCM") ? new GCMParameterSpec(128, start) : new IvParameterSpec(start));
        byte[] output = Arrays.copyOf(input, input.length + 32);
        int first = Math.min(split, input.length);
        int size = cipher.update(input, 0, first, output, 0);
        System.arraycopy(input, first, output, size, input.length - first);
        return Arrays.copyOf(output, size + cipher.doFinal(output, size, input.length - first, output, size));
    }

    static void cipher(String name) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance(name);
        sweep(name, 2, (offset, length) -> {
            int keySize = name.startsWith("DES") ? 8 : 16 + 8 * (length % 3);
            byte[] secret = crypt(cipher, Cipher.ENCRYPT_MODE, keySize, Arrays.copyOf(DATA, length), offset);
            return Arrays.hashCode(secret) + Arrays.hashCode(crypt(cipher, Cipher.DECRYPT_MODE, keySize, secret, offset));
        });
    }

    static void base64(String label, Base64.Encoder encoder, Base64.Decoder decoder) {
        sweep(label, 4, (offset, length) -> {
            byte[] text = encoder.encode(Arrays.copyOfRange(DATA, offset, offset + length));
            int hash = Arrays.hashCode(text) + Arrays.hashCode(decoder.decode(text));
            if (offset % 3 == 0 && length > 0) {
                text[offset * 7 % text.length] = (byte) length;
            }
            byte[] room = new byte[Math.max(length + offset % 5 - 1, 0)];
            return hash + decoder.decode(text, room) + Arrays.hashCode(room);
        });
    }

    public static void main(String[] args) throws GeneralSecurityException {
        new Random(1).nextBytes(DATA);
        checksums();
        for (String name : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512", "SHA-512/256")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            sweep(name, 2, (offset, length) -> {
                digest.update(DATA, 0, offset);
                digest.update(DATA, offset, length);
                return Arrays.hashCode(digest.digest());
            });
        }
        base64("basic", Base64.getEncoder(), Base64.getDecoder());
        base64("url", Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder());
        base64("mime", Base64.getMimeEncoder(), Base64.getMimeDecoder());
        // DES comes last: it shares the modes' code, which then stops using the kernels.
        for (String name : List.of("AES/ECB/PKCS5Padding", "AES/CBC/PKCS5Padding", "AES/CTR/NoPadding",
                                   "AES/GCM/NoPadding", "AES/CFB/NoPadding", "AES/PCBC/PKCS5Padding",
                                   "DES/CBC/PKCS5Padding", "DES/CTR/NoPadding")) {
            cipher(name);
        }
    }
}

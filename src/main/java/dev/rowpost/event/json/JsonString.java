package dev.rowpost.event.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.HexFormat;

/** Writes UTF-8 as a JSON string. Only quotes, backslashes and control characters are escaped. */
public final class JsonString {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final byte[][] ESCAPES = new byte['\\' + 1][];

    static {
        for (int control = 0; control < ' '; control++) {
            ESCAPES[control] = ("\\u00" + HexFormat.of().toHexDigits((byte) control)).getBytes(UTF_8);
        }
        String escaped = "\"\\\b\f\n\r\t";
        for (int i = 0; i < escaped.length(); i++) {
            ESCAPES[escaped.charAt(i)] = new byte[] {'\\', (byte) "\"\\bfnrt".charAt(i)};
        }
    }

    private JsonString() {}

    public static String quote(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return JsonOutput.toText(false, out -> write(out, bytes, 0, bytes.length));
    }

    static void write(JsonOutput out, byte[] text, int from, int to) {
        out.write('"');
        int at = from;
        while (at < to) {
            int special = skipPlain(text, at, to);
            out.write(text, at, special);
            if (special < to) {
                out.write(ESCAPES[text[special]]);
            }
            at = special + 1;
        }
        out.write('"');
    }

    /** The position of the first quote, backslash or control character, or else {@code to}. */
    static int skipPlain(byte[] text, int from, int to) {
        int at = from;
        // Eight bytes at a time. The last word may reach past the value, into the rest of the image.
        for (; at < to && at <= text.length - Long.BYTES; at += Long.BYTES) {
            long word = (long) WORD.get(text, at);
            // A subtraction sets the top bit of an ASCII byte that is too small. Its borrow can flag
            // later bytes too, but never an earlier one.
            long control = word - EACH_BYTE * ' ';
            long quote = (word ^ (EACH_BYTE * '"')) - EACH_BYTE;
            long backslash = (word ^ (EACH_BYTE * '\\')) - EACH_BYTE;
            long found = (control | quote | backslash) & ~word & (EACH_BYTE << 7);
            if (found != 0) {
                return Math.min(to, at + Long.numberOfTrailingZeros(found) / Byte.SIZE);
            }
        }
        while (at < to && (text[at] & 0xFF) >= ' ' && text[at] != '"' && text[at] != '\\') {
            at++;
        }
        return Math.min(to, at);
    }
}

package dev.rowpost.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.event.json.JsonOutput;
import dev.rowpost.event.json.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the form of {@code hstore_send} in place: a count of pairs, then a name and a value for each. Both are
 * <em>cells</em>: a length, which is -1 for NULL, and that many bytes of UTF-8. A cell is known by its offset.
 */
final class Image {

    private Image() {}

    static int pairs(byte[] buffer, int image) {
        return readInt(buffer, image);
    }

    static int firstCell(int image) {
        return image + Integer.BYTES;
    }

    static int length(byte[] buffer, int cell) {
        return readInt(buffer, cell);
    }

    /** A VarHandle would do the same, but costs the JIT compiler far more in each of the many places that inline it. */
    private static int readInt(byte[] buffer, int at) {
        return buffer[at] << 24
                | (buffer[at + 1] & 0xFF) << 16
                | (buffer[at + 2] & 0xFF) << 8
                | (buffer[at + 3] & 0xFF);
    }

    static int start(int cell) {
        return cell + Integer.BYTES;
    }

    static int next(byte[] buffer, int cell) {
        return start(cell) + Math.max(0, length(buffer, cell));
    }

    /** For names. Arrays.equals is no quicker on so few bytes, and is far more code to compile. */
    static boolean textEquals(byte[] buffer, int cell, byte[] text) {
        if (length(buffer, cell) != text.length) {
            return false;
        }
        int same = 0;
        while (same < text.length && buffer[start(cell) + same] == text[same]) {
            same++;
        }
        return same == text.length;
    }

    static @Nullable String text(byte[] buffer, int cell) {
        int length = length(buffer, cell);
        return length < 0 ? null : new String(buffer, start(cell), length, UTF_8);
    }

    static void writeValue(JsonOutput out, ValueType type, byte[] buffer, int cell) {
        int length = length(buffer, cell);
        if (length < 0) {
            out.writeNull();
        } else {
            type.write(out, buffer, start(cell), start(cell) + length);
        }
    }

    static void checkNesting(ValueType type, String name, byte[] buffer, int cell) {
        type.checkNesting(name, buffer, start(cell), next(buffer, cell));
    }

    /** In the image's order, which is that of the database's encoding and so can't be worked out from the names. */
    static List<String> names(byte[] buffer, int image) {
        List<String> names = new ArrayList<>();
        int cell = firstCell(image);
        for (int left = pairs(buffer, image); left > 0; left--) {
            names.add(new String(buffer, start(cell), length(buffer, cell), UTF_8));
            cell = next(buffer, next(buffer, cell));
        }
        return names;
    }

    /** The cell with the value of a name that the image must have. */
    static int valueOf(byte[] buffer, int image, byte[] name) {
        int cell = firstCell(image);
        for (int left = pairs(buffer, image); left > 0; left--) {
            int value = next(buffer, cell);
            if (textEquals(buffer, cell, name)) {
                return value;
            }
            cell = next(buffer, value);
        }
        throw new IllegalArgumentException("The image has no " + new String(name, UTF_8));
    }
}

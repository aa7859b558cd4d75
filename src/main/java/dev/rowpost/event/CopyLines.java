package dev.rowpost.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;

/** Turns lines in the text format of {@code COPY TO} into row images, so that they are decoded as an event's are. */
public final class CopyLines {
    private final List<byte[]> names;
    private final int fixedBytes;

    public CopyLines(List<String> columns) {
        names = columns.stream().map(name -> name.getBytes(UTF_8)).toList();
        fixedBytes = Integer.BYTES
                + names.stream()
                        .mapToInt(name -> name.length + 2 * Integer.BYTES)
                        .sum();
    }

    /** Takes a line with its line feed. The image starts at offset 0. */
    public byte[] image(byte[] line) {
        ByteBuffer image = ByteBuffer.allocate(fixedBytes + line.length).putInt(names.size());
        int at = 0;
        for (byte[] name : names) {
            int cell = image.putInt(name.length).put(name).position();
            image.putInt(-1);
            if (line[at] == '\\' && line[at + 1] == 'N') {
                at += 2;
            } else {
                for (; line[at] != '\t' && line[at] != '\n'; at++) {
                    image.put(line[at] == '\\' ? unescape(line[++at]) : line[at]);
                }
                image.putInt(cell, image.position() - Image.start(cell));
            }
            at++;
        }
        return image.array();
    }

    /**
     * Finds a line's values with no copy, and undoes their escapes in the line itself.
     *
     * @param bounds gets each value's start and then its end. The start of a NULL is -1.
     */
    public static void split(byte[] line, int[] bounds) {
        int at = 0;
        for (int i = 0; i < bounds.length; i += 2, at++) {
            if (line[at] == '\\' && line[at + 1] == 'N') {
                bounds[i] = -1;
                at += 2;
                continue;
            }
            bounds[i] = at;
            while (line[at] != '\t' && line[at] != '\n' && line[at] != '\\') {
                at++;
            }
            int end = at;
            for (; line[at] != '\t' && line[at] != '\n'; at++) {
                line[end++] = line[at] == '\\' ? unescape(line[++at]) : line[at];
            }
            bounds[i + 1] = end;
        }
    }

    /** {@code COPY TO} writes no octal or hexadecimal escape. */
    private static byte unescape(byte letter) {
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'v' -> 0x0b;
            default -> letter;
        };
    }
}

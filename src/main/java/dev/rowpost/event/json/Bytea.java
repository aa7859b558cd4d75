package dev.rowpost.event.json;

import java.util.Base64;
import java.util.HexFormat;

/** Turns {@code \x} and hex digits into base64, a piece at a time. */
final class Bytea {
    // A multiple of three, so that only the last piece is padded.
    private static final int PIECE = 3 * 1024;

    private Bytea() {}

    static boolean write(JsonOutput out, byte[] text, int from, int to) {
        if (to - from < 2 || (to - from) % 2 != 0 || text[from] != '\\' || text[from + 1] != 'x') {
            return false;
        }
        out.write('"');
        int at = from + 2;
        while (at < to) {
            byte[] piece = new byte[Math.min(PIECE, (to - at) / 2)];
            for (int i = 0; i < piece.length; i++, at += 2) {
                if (!HexFormat.isHexDigit(text[at]) || !HexFormat.isHexDigit(text[at + 1])) {
                    return false;
                }
                piece[i] = (byte) (HexFormat.fromHexDigit(text[at]) << 4 | HexFormat.fromHexDigit(text[at + 1]));
            }
            out.write(Base64.getEncoder().encode(piece));
        }
        out.write('"');
        return true;
    }
}

package dev.rowpost.transform.jq;

/** A string holds only whole code points. These put U+FFFD in the place of anything else, as jq does. */
final class Unicode {
    private static final int REPLACEMENT = 0xFFFD;
    private static final int[] LEAST_OF_LENGTH = {0, 0, 0x80, 0x800, 0x10000};

    private Unicode() {}

    static int orReplacement(int code) {
        boolean isSurrogate = code >= Character.MIN_SURROGATE && code <= Character.MAX_SURROGATE;
        return Character.isValidCodePoint(code) && !isSurrogate ? code : REPLACEMENT;
    }

    static String withoutLoneSurrogates(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                int[] codes = text.codePoints().map(Unicode::orReplacement).toArray();
                return new String(codes, 0, codes.length);
            }
        }
        return text;
    }

    /** Java's own decoder gives another number of replacements for some bytes that aren't UTF-8. */
    static String decode(byte[] bytes) {
        StringBuilder text = new StringBuilder(bytes.length);
        int at = 0;
        while (at < bytes.length) {
            int first = bytes[at++] & 0xFF;
            if (first < 0xC2 || first > 0xF4) {
                text.appendCodePoint(first < 0x80 ? first : REPLACEMENT);
                continue;
            }
            int length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
            int end = at + length - 1;
            if (end > bytes.length) {
                return text.appendCodePoint(REPLACEMENT).toString();
            }
            int code = first & (0x7F >> length);
            while (at < end && (bytes[at] & 0xC0) == 0x80) {
                code = code << 6 | (bytes[at++] & 0x3F);
            }
            text.appendCodePoint(at < end || code < LEAST_OF_LENGTH[length] ? REPLACEMENT : orReplacement(code));
        }
        return text.toString();
    }
}

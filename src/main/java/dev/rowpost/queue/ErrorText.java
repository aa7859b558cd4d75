package dev.rowpost.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A sink's message, made fit for a table cell or a log line. */
public final class ErrorText {
    private static final int MAX_LENGTH = 1000;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\s\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]+");

    private ErrorText() {}

    /** One line of at most a thousand characters. */
    public static String clean(String message) {
        boolean cut = message.length() > MAX_LENGTH;
        String head = cut ? message.substring(0, MAX_LENGTH - 3) : message;
        return UNPRINTABLE.matcher(head).replaceAll(" ").strip() + (cut ? "..." : "");
    }

    /** As bytes, because the database's encoding may lack some of its characters. */
    static byte @Nullable [] stored(@Nullable String text) {
        return text == null ? null : text.replace('\0', ' ').getBytes(UTF_8);
    }
}

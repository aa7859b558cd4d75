package dev.rowpost.postgres;

import dev.rowpost.api.TableName;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tables' names as a configuration gives them. */
public final class TableNames {
    private static final String PART = "(\"(?:[^\"\\x00]|\"\"){1,63}\"|[^.\"\\x00]{1,63})";
    private static final Pattern QUALIFIED = Pattern.compile(PART + "\\." + PART);

    private TableNames() {}

    /** Reads {@code schema.table}, keeping its case. A part that holds a dot or a quote is in double quotes. */
    public static Optional<TableName> parse(String text) {
        Matcher parts = QUALIFIED.matcher(text);
        return parts.matches()
                ? Optional.of(new TableName(unquote(parts.group(1)), unquote(parts.group(2))))
                : Optional.empty();
    }

    private static String unquote(String part) {
        return part.startsWith("\"") ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part;
    }
}

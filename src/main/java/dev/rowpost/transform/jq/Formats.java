package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.transform.jq.Value.Str;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** {@code @csv}, {@code @uri} and the other formats. */
final class Formats {
    private static final Map<Character, String> HTML =
            Map.of('<', "&lt;", '>', "&gt;", '&', "&amp;", '\'', "&apos;", '"', "&quot;");
    private static final Map<Character, String> TSV = Map.of('\t', "\\t", '\r', "\\r", '\n', "\\n", '\\', "\\\\");
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]*");

    private Formats() {}

    static Expr named(String name) {
        return Construction.unary(
                switch (name) {
                    case "text" -> Strings::toText;
                    case "json" -> Strings::toJson;
                    case "html" -> in -> new Str(escape(JsonValues.text(in), HTML));
                    case "uri" -> in -> uri(JsonValues.text(in));
                    case "csv" -> in -> row(in, name, ",", text -> '"' + escape(text, Map.of('"', "\"\"")) + '"');
                    case "tsv" -> in -> row(in, name, "\t", text -> escape(text, TSV));
                    case "sh" -> Formats::shell;
                    case "base64" ->
                        in -> new Str(Base64.getEncoder()
                                .encodeToString(JsonValues.text(in).getBytes(UTF_8)));
                    case "base64d" -> in -> fromBase64(new Str(JsonValues.text(in)));
                    default -> throw new Unsupported("the format @" + name);
                });
    }

    private static Value uri(String text) {
        StringBuilder out = new StringBuilder();
        for (byte b : text.getBytes(UTF_8)) {
            if (b > 0 && (Character.isLetterOrDigit(b) || "-_.~".indexOf(b) >= 0)) {
                out.append((char) b);
            } else {
                Budget.requireSize(out.append('%')
                        .append(HexFormat.of().withUpperCase().toHexDigits(b))
                        .length());
            }
        }
        return new Str(out.toString());
    }

    private static Value row(Value in, String format, String separator, UnaryOperator<String> quote) {
        if (!(in instanceof Arr cells)) {
            throw JqError.of("%v cannot be " + format + "-formatted, only array", in);
        }
        return new Str(cells.items().stream()
                .map(cell -> {
                    if (cell instanceof Arr || cell instanceof Obj) {
                        throw JqError.of("%v is not valid in a csv row", cell);
                    }
                    boolean isBlank = cell == NULL || (cell instanceof Num number && Double.isNaN(number.value()));
                    return isBlank ? "" : cell instanceof Str text ? quote.apply(text.text()) : JsonValues.write(cell);
                })
                .collect(Collectors.joining(separator)));
    }

    private static Value shell(Value in) {
        List<Value> words = in instanceof Arr array ? array.items() : List.of(in);
        return new Str(words.stream()
                .map(word -> {
                    if (word instanceof Arr || word instanceof Obj) {
                        throw JqError.of("%v can not be escaped for shell", word);
                    }
                    return word instanceof Str text
                            ? "'" + escape(text.text(), Map.of('\'', "'\\''")) + "'"
                            : JsonValues.write(word);
                })
                .collect(Collectors.joining(" ")));
    }

    /** jq reads up to the first {@code =}. */
    private static Value fromBase64(Str in) {
        String digits = in.text().split("=", 2)[0];
        if (!BASE64.matcher(digits).matches()) {
            throw JqError.of("%v is not valid base64 data", in);
        } else if (digits.length() % 4 == 1) {
            throw JqError.of("%v trailing base64 byte found", in);
        }
        return new Str(Unicode.decode(Base64.getDecoder().decode(digits)));
    }

    private static String escape(String text, Map<Character, String> escapes) {
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            String escape = text.charAt(i) == 0 ? "\\0" : escapes.get(text.charAt(i));
            Budget.requireSize((escape == null ? out.append(text.charAt(i)) : out.append(escape)).length());
        }
        return out.toString();
    }
}

package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Token.Kind;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an expression one token at a time. The parser asks for a string's text, since a string can hold expressions. */
final class Lexer {
    private static final Pattern BLANK = Pattern.compile("(?:[ \\t\\r\\n]++|#[^\\r\\n]*+)*+");
    private static final Pattern NUMBER = Pattern.compile("(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d+)?");
    private static final Pattern NAME = Pattern.compile("([.$@]?)([a-zA-Z_]\\w*)");
    private static final Pattern SYMBOL = Pattern.compile("\\?//|//=?|\\.\\.|[-+*/%|=<>]=?|!=|[.,:;?\"$(){}\\[\\]]");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|([\"\\\\/bfnrt]))");

    private final String source;
    private int position;
    private @Nullable Token next;

    Lexer(String source) {
        this.source = source;
    }

    Token peek() {
        if (next == null) {
            next = read();
        }
        return next;
    }

    Token take() {
        Token token = peek();
        next = null;
        return token;
    }

    boolean accept(String symbolOrWord) {
        boolean found = peek().is(symbolOrWord);
        if (found) {
            take();
        }
        return found;
    }

    void expect(String symbolOrWord) {
        if (!accept(symbolOrWord)) {
            throw unexpected(peek());
        }
    }

    String expect(Kind kind) {
        if (peek().kind() != kind) {
            throw unexpected(peek());
        }
        return take().text();
    }

    /** Reads a string's text up to its closing quote or the next {@code \(}, and leaves that as the next token. */
    String stringText() {
        StringBuilder text = new StringBuilder();
        while (!source.startsWith("\"", position) && !source.startsWith("\\(", position)) {
            if (position == source.length()) {
                throw errorAt(position);
            } else if (source.charAt(position) != '\\') {
                text.append(source.charAt(position++));
                continue;
            }
            Matcher escape = match(ESCAPE).orElseThrow(() -> errorAt(position));
            text.append(
                    escape.group(1) == null
                            ? "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(escape.group(2)))
                            : (char) Integer.parseInt(escape.group(1), 16));
        }
        position += source.charAt(position) == '\\' ? 1 : 0;
        return Unicode.withoutLoneSurrogates(text.toString());
    }

    IllegalArgumentException unexpected(Token token) {
        return token.is("?//")
                ? new Unsupported("the operator ?// (for a default value, write ? // with a space)")
                : errorAt(token.offset());
    }

    private Token read() {
        match(BLANK);
        int start = position;
        if (start == source.length()) {
            return new Token(Kind.END, "", start);
        }
        return match(NUMBER)
                .map(number -> new Token(Kind.NUMBER, number.group(), start))
                .or(() -> match(NAME).map(name -> new Token(kindOf(name.group(1)), name.group(2), start)))
                .or(() -> match(SYMBOL).map(symbol -> new Token(Kind.SYMBOL, symbol.group(), start)))
                .orElseThrow(() -> errorAt(start));
    }

    private static Kind kindOf(String mark) {
        return switch (mark) {
            case "." -> Kind.FIELD;
            case "$" -> Kind.VARIABLE;
            case "@" -> Kind.FORMAT;
            default -> Kind.WORD;
        };
    }

    private Optional<Matcher> match(Pattern pattern) {
        Matcher matcher = pattern.matcher(source).region(position, source.length());
        if (!matcher.lookingAt()) {
            return Optional.empty();
        }
        position = matcher.end();
        return Optional.of(matcher);
    }

    private IllegalArgumentException errorAt(int offset) {
        String before = source.substring(0, offset);
        long line = before.chars().filter(c -> c == '\n').count() + 1;
        return new IllegalArgumentException("has a jq syntax error at "
                + (offset == source.length()
                        ? "its end"
                        : "line " + line + ", column " + (offset - before.lastIndexOf('\n'))));
    }
}

package dev.rowpost.transform.jq;

/**
 * One word of an expression.
 *
 * @param text without the {@code .}, {@code $} or {@code @} that marks its kind
 * @param offset where it starts in the expression
 */
record Token(Kind kind, String text, int offset) {
    enum Kind {
        /** Punctuation or an operator. */
        SYMBOL,
        /** A keyword or a function's name. */
        WORD,
        FIELD,
        VARIABLE,
        FORMAT,
        NUMBER,
        END
    }

    boolean is(String symbolOrWord) {
        return (kind == Kind.SYMBOL || kind == Kind.WORD) && text.equals(symbolOrWord);
    }
}

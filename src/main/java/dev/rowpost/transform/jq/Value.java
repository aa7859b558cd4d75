package dev.rowpost.transform.jq;

/** A JSON value. It never changes, so values share their parts. */
public sealed interface Value permits Value.Null, Value.Bool, Num, Value.Str, Arr, Obj {
    /** The name that jq's {@code type} gives. */
    String type();

    /** Only {@code null} and {@code false} are false. */
    default boolean isTrue() {
        return this != Null.NULL && this != Bool.FALSE;
    }

    /** At most the number of characters that it takes as JSON. A part that occurs twice counts twice. */
    default long weight() {
        return 1;
    }

    enum Null implements Value {
        NULL;

        @Override
        public String type() {
            return "null";
        }
    }

    enum Bool implements Value {
        FALSE,
        TRUE;

        static Bool of(boolean value) {
            return value ? TRUE : FALSE;
        }

        @Override
        public String type() {
            return "boolean";
        }
    }

    record Str(String text) implements Value {
        public Str {
            Budget.requireSize(text.length());
        }

        /** jq counts code points. */
        int length() {
            return text.codePointCount(0, text.length());
        }

        @Override
        public String type() {
            return "string";
        }

        @Override
        public long weight() {
            return text.length() + 1L;
        }
    }
}

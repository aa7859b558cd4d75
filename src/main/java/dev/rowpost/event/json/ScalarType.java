package dev.rowpost.event.json;

/**
 * The types that are neither arrays nor composites. Each has a method of its own, so the JIT compiler compiles it once. It
 * would copy a {@code switch} over all of them into each caller.
 */
public enum ScalarType implements ValueType {
    TEXT {
        @Override
        public void write(JsonOutput out, byte[] text, int from, int to) {
            JsonString.write(out, text, from, to);
        }

        @Override
        public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
            return false;
        }
    },
    BOOLEAN {
        @Override
        public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
            return writeBoolean(out, text, from, to);
        }
    },
    NUMBER {
        @Override
        public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
            return writeNumber(out, text, from, to);
        }
    },
    /** A number that a double may not hold. */
    BIG_NUMBER {
        @Override
        public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
            return !out.quotesBigNumbers() && writeNumber(out, text, from, to);
        }
    },
    TIMESTAMP {
        @Override
        public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
            return Timestamps.write(out, text, from, to, false);
        }
    },
    TIMESTAMPTZ {
        @Override
        public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
            return Timestamps.write(out, text, from, to, true);
        }
    },
    INTERVAL {
        @Override
        public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
            return Intervals.write(out, text, from, to);
        }
    },
    BYTEA {
        @Override
        public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
            return Bytea.write(out, text, from, to);
        }
    },
    JSON {
        @Override
        public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
            return EmbeddedJson.write(out, text, from, to);
        }
    };

    /** Takes the {@code typname} of a built-in type. */
    public static ScalarType named(String name) {
        return switch (name) {
            case "bool" -> BOOLEAN;
            case "int2", "int4", "float4", "float8" -> NUMBER;
            case "int8", "numeric" -> BIG_NUMBER;
            case "timestamp" -> TIMESTAMP;
            case "timestamptz" -> TIMESTAMPTZ;
            case "interval" -> INTERVAL;
            case "bytea" -> BYTEA;
            case "json", "jsonb" -> JSON;
            default -> TEXT;
        };
    }

    @Override
    public boolean embedsJson() {
        return this == JSON;
    }

    private static boolean writeBoolean(JsonOutput out, byte[] text, int from, int to) {
        if (to - from != 1 || (text[from] != 't' && text[from] != 'f')) {
            return false;
        }
        out.write(text[from] == 't' ? JsonTokens.TRUE : JsonTokens.FALSE);
        return true;
    }

    // PostgreSQL prints every finite number in JSON's grammar. NaN and the infinities are left to become strings.
    private static boolean writeNumber(JsonOutput out, byte[] text, int from, int to) {
        if (JsonTokens.number(text, from, to) != to) {
            return false;
        }
        out.write(text, from, to);
        return true;
    }
}

package dev.rowpost.event.json;

/** The types that are neither arrays nor composites. */
public enum ScalarType implements ValueType {
    TEXT,
    BOOLEAN,
    NUMBER,
    /** A number that a double may not hold. */
    BIG_NUMBER,
    TIMESTAMP,
    TIMESTAMPTZ,
    INTERVAL,
    BYTEA,
    JSON;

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
    public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
        return switch (this) {
            case TEXT -> false;
            case BOOLEAN -> writeBoolean(out, text, from, to);
            case NUMBER -> writeNumber(out, text, from, to);
            case BIG_NUMBER -> !out.quotesBigNumbers() && writeNumber(out, text, from, to);
            case TIMESTAMP -> Timestamps.write(out, text, from, to, false);
            case TIMESTAMPTZ -> Timestamps.write(out, text, from, to, true);
            case INTERVAL -> Intervals.write(out, text, from, to);
            case BYTEA -> Bytea.write(out, text, from, to);
            case JSON -> EmbeddedJson.write(out, text, from, to);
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

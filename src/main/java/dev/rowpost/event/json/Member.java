package dev.rowpost.event.json;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A column or a composite's field as a member of a JSON object, with its name encoded once. */
public final class Member {
    private final byte[] prefix;
    private final ValueType type;

    public Member(String name, ValueType type) {
        this.prefix = ("," + JsonString.quote(name) + ":").getBytes(UTF_8);
        this.type = type;
    }

    public ValueType type() {
        return type;
    }

    /** Writes all that comes before the value. */
    public void writeName(JsonOutput out, boolean isFirst) {
        out.write(prefix, isFirst ? 1 : 0, prefix.length);
    }
}

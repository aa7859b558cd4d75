package dev.rowpost.event.json;

import java.util.List;

/** A composite, as an object. Its text has no names, so it must have just as many fields as the type. */
public record CompositeType(List<Member> fields) implements ValueType {
    @Override
    public boolean tryWrite(JsonOutput out, byte[] text, int from, int to) {
        int close = to - 1;
        if (close <= from || text[from] != '(' || text[close] != ')') {
            return false;
        }
        out.write('{');
        int at = from + 1;
        for (int i = 0; i < fields.size(); i++) {
            if (i > 0 && text[at++] != ',') {
                return false;
            }
            Member field = fields.get(i);
            field.writeName(out, i == 0);
            at = writeField(out, field.type(), text, at, close);
            if (at == JsonTokens.INVALID) {
                return false;
            }
        }
        out.write('}');
        return at == close;
    }

    @Override
    public boolean embedsJson() {
        return fields.stream().anyMatch(field -> field.type().embedsJson());
    }

    private static int writeField(JsonOutput out, ValueType type, byte[] text, int from, int close) {
        if (text[from] == '"') {
            return Items.writeQuoted(out, type, text, from, close);
        }
        int end = from;
        while (end < close && text[end] != ',') {
            end++;
        }
        if (end == from) {
            out.writeNull();
        } else {
            type.write(out, text, from, end);
        }
        return end;
    }
}

package dev.rowpost.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A row of a table that no queue captures. Nothing describes its types, so in JSON each value is its text. */
final class TextRow extends AbstractMap<String, @Nullable String> implements Row {
    private final List<Column> columns;
    private final List<byte @Nullable []> values;

    /** Takes each value as UTF-8. */
    TextRow(List<Column> columns, List<byte @Nullable []> values) {
        this.columns = columns;
        this.values = values;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable String text(int column) {
        byte[] value = values.get(column);
        return value == null ? null : new String(value, UTF_8);
    }

    @Override
    public @Nullable ByteBuffer utf8(int column) {
        byte[] value = values.get(column);
        return value == null ? null : ByteBuffer.wrap(value);
    }

    @Override
    public @Nullable String get(Object name) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).name().equals(name)) {
                return text(i);
            }
        }
        return null;
    }

    @Override
    public Set<Map.Entry<String, @Nullable String>> entrySet() {
        Map<String, @Nullable String> texts = new LinkedHashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            texts.put(columns.get(i).name(), text(i));
        }
        return Collections.unmodifiableMap(texts).entrySet();
    }

    @Override
    public String json() {
        return JsonMapper.shared().writeValueAsString(this);
    }

    @Override
    public void writeJson(OutputStream out) throws IOException {
        out.write(json().getBytes(UTF_8));
    }
}

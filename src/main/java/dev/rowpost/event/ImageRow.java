package dev.rowpost.event;

import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import dev.rowpost.event.json.JsonOutput;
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

/** A row that reads its values from the image when they are asked for. */
final class ImageRow extends AbstractMap<String, @Nullable String> implements Row {
    private final RowLayout layout;
    private final byte[] buffer;
    private final int[] cells;
    private final boolean quoteBigNumbers;

    ImageRow(RowLayout layout, byte[] buffer, int[] cells, boolean quoteBigNumbers) {
        this.layout = layout;
        this.buffer = buffer;
        this.cells = cells;
        this.quoteBigNumbers = quoteBigNumbers;
    }

    @Override
    public List<Column> columns() {
        return layout.columns();
    }

    @Override
    public @Nullable String text(int column) {
        return Image.text(buffer, cells[column]);
    }

    @Override
    public @Nullable ByteBuffer utf8(int column) {
        int length = Image.length(buffer, cells[column]);
        return length < 0 ? null : ByteBuffer.wrap(buffer, Image.start(cells[column]), length);
    }

    @Override
    public String json() {
        layout.checkNesting(buffer, cells);
        return JsonOutput.toText(quoteBigNumbers, out -> layout.write(out, buffer, cells));
    }

    @Override
    public void writeJson(OutputStream stream) throws IOException {
        layout.checkNesting(buffer, cells);
        JsonOutput.toStream(stream, quoteBigNumbers, out -> layout.write(out, buffer, cells));
    }

    @Override
    public int size() {
        return cells.length;
    }

    @Override
    public boolean containsKey(@Nullable Object name) {
        return layout.positionOf(name) != null;
    }

    @Override
    public @Nullable String get(@Nullable Object name) {
        Integer position = layout.positionOf(name);
        return position == null ? null : text(position);
    }

    @Override
    public Set<Entry<String, @Nullable String>> entrySet() {
        Map<String, @Nullable String> texts = new LinkedHashMap<>();
        for (int i = 0; i < cells.length; i++) {
            texts.put(columns().get(i).name(), text(i));
        }
        return Collections.unmodifiableMap(texts).entrySet();
    }
}

package dev.rowpost.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Op;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.event.json.JsonOutput;
import dev.rowpost.event.json.ScalarType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A change of a row, or a row that a backfill read. */
final class RowEvent extends QueuedEvent {
    private static final byte[] KEY = ",\"key\":".getBytes(UTF_8);
    private static final byte[] BEFORE = ",\"before\":".getBytes(UTF_8);
    private static final byte[] AFTER = ",\"after\":".getBytes(UTF_8);

    private final EventLayout layout;

    RowEvent(Envelope envelope, RawEvent raw, EventLayout layout) {
        super(envelope, raw);
        this.layout = layout;
    }

    @Override
    public String source() {
        return layout.source();
    }

    @Override
    public Table table() {
        return layout.table();
    }

    @Override
    public Row key() {
        return new ImageRow(keyLayout(), raw.buffer(), keyCells(), envelope.quotesBigNumbers());
    }

    @Override
    public String keyText() {
        int[] cells = keyCells();
        if (cells.length == 1) {
            return Objects.requireNonNullElse(Image.text(raw.buffer(), cells[0]), "null");
        }
        return JsonOutput.toText(false, out -> {
            out.write('[');
            for (int i = 0; i < cells.length; i++) {
                if (i > 0) {
                    out.write(',');
                }
                Image.writeValue(out, ScalarType.TEXT, raw.buffer(), cells[i]);
            }
            out.write(']');
        });
    }

    @Override
    public String keyJson() {
        return key().json();
    }

    @Override
    public @Nullable Row before() {
        return row(beforeLayout(), beforeCells(imageCells()));
    }

    @Override
    public @Nullable Row after() {
        return row(layout.row(), afterCells(imageCells()));
    }

    @Override
    public @Nullable String payload() {
        return null;
    }

    @Override
    public void write(JsonOutput out) {
        byte[] buffer = raw.buffer();
        int[] key = keyCells();
        int[] image = imageCells();
        int[] before = beforeCells(image);
        keyLayout().checkNesting(buffer, key);
        layout.row().checkNesting(buffer, image);
        if (before != null && before != image) {
            beforeLayout().checkNesting(buffer, before);
        }

        envelope.open(out, raw);
        out.write(KEY);
        keyLayout().write(out, buffer, key);
        writeRow(out, BEFORE, beforeLayout(), before);
        writeRow(out, AFTER, layout.row(), afterCells(image));
        envelope.close(out, raw, layout.sourceMembers());
    }

    private void writeRow(JsonOutput out, byte[] name, RowLayout columns, int @Nullable [] cells) {
        out.write(name);
        if (cells == null) {
            out.writeNull();
        } else {
            columns.write(out, raw.buffer(), cells);
        }
    }

    private @Nullable Row row(RowLayout columns, int @Nullable [] cells) {
        return cells == null ? null : new ImageRow(columns, raw.buffer(), cells, envelope.quotesBigNumbers());
    }

    private RowLayout keyLayout() {
        return raw.isCounted() ? layout.row() : layout.key();
    }

    private int[] keyCells() {
        return raw.isCounted() ? imageCells() : layout.key().cells(raw.buffer(), raw.keyOffset());
    }

    private int[] imageCells() {
        return layout.row().cells(raw.buffer(), raw.imageOffset());
    }

    private RowLayout beforeLayout() {
        return layout.ofView() && raw.wasOffset() >= 0
                ? layout.row().part(raw.buffer(), raw.wasOffset())
                : layout.row();
    }

    private int @Nullable [] beforeCells(int[] image) {
        if (layout.ofView()) {
            return raw.wasOffset() < 0 ? null : beforeLayout().cells(raw.buffer(), raw.wasOffset());
        }
        if (raw.op() != Op.UPDATE) {
            return raw.op() == Op.DELETE ? image : null;
        }
        return raw.wasOffset() < 0 ? image : layout.row().overlay(image, raw.buffer(), raw.wasOffset());
    }

    private int @Nullable [] afterCells(int[] image) {
        return raw.op() == Op.DELETE ? null : image;
    }
}

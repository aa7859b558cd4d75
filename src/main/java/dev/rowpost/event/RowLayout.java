package dev.rowpost.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Column;
import dev.rowpost.event.json.JsonOutput;
import dev.rowpost.event.json.Member;
import dev.rowpost.event.shape.ColumnResolver.Slot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What all images with the same names share: which pair is which column, and how each is written. */
final class RowLayout {

    private static final int LEFT_OUT = -1;

    private final byte[][] names;
    private final int[] columnOfPair;
    private final List<Column> columns;
    private final Map<String, Integer> positions = new HashMap<>();
    private final Member[] members;
    private final int[] jsonColumns;
    private final List<Slot> slots;
    private volatile @Nullable RowLayout lastPart;

    RowLayout(List<String> imageNames, List<Slot> slots) {
        this.slots = slots;
        Map<String, Integer> byImageName = new HashMap<>();
        for (int i = 0; i < slots.size(); i++) {
            byImageName.put(slots.get(i).imageName(), i);
            positions.put(slots.get(i).column().name(), i);
        }
        names = imageNames.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
        columnOfPair = imageNames.stream()
                .mapToInt(name -> byImageName.getOrDefault(name, LEFT_OUT))
                .toArray();
        columns = List.copyOf(slots.stream().map(Slot::column).toList());
        members = slots.stream()
                .map(slot -> new Member(slot.column().name(), slot.type()))
                .toArray(Member[]::new);
        jsonColumns = IntStream.range(0, slots.size())
                .filter(i -> slots.get(i).type().embedsJson())
                .toArray();
    }

    List<Column> columns() {
        return columns;
    }

    @Nullable
    Integer positionOf(@Nullable Object name) {
        return positions.get(name);
    }

    /** Whether the image has exactly this layout's names. */
    boolean fits(byte[] buffer, int image) {
        if (Image.pairs(buffer, image) != names.length) {
            return false;
        }
        int cell = Image.firstCell(image);
        for (byte[] name : names) {
            if (!Image.textEquals(buffer, cell, name)) {
                return false;
            }
            cell = Image.next(buffer, Image.start(cell) + name.length);
        }
        return true;
    }

    /** The layout of an image that has only some of these columns. Any other name in it is left out. */
    RowLayout part(byte[] buffer, int image) {
        RowLayout part = lastPart;
        if (part == null || !part.fits(buffer, image)) {
            List<String> imageNames = Image.names(buffer, image);
            part = new RowLayout(
                    imageNames,
                    slots.stream()
                            .filter(slot -> imageNames.contains(slot.imageName()))
                            .toList());
            lastPart = part;
        }
        return part;
    }

    /** The cell of each column's value, in an image that fits. */
    int[] cells(byte[] buffer, int image) {
        int[] cells = new int[members.length];
        int cell = Image.firstCell(image);
        for (int pair = 0; pair < names.length; pair++) {
            int value = Image.start(cell) + names[pair].length;
            if (columnOfPair[pair] != LEFT_OUT) {
                cells[columnOfPair[pair]] = value;
            }
            cell = Image.next(buffer, value);
        }
        return cells;
    }

    /** The same cells, but those of {@code was} where it has the column. */
    int[] overlay(int[] cells, byte[] buffer, int was) {
        int[] overlaid = cells.clone();
        int cell = Image.firstCell(was);
        int pair = 0;
        for (int left = Image.pairs(buffer, was); left > 0; left--) {
            int value = Image.next(buffer, cell);
            // Both images have the same order, so each search continues where the last one ended.
            for (int tried = 0; tried < names.length; tried++, pair = pair + 1 == names.length ? 0 : pair + 1) {
                if (Image.textEquals(buffer, cell, names[pair])) {
                    if (columnOfPair[pair] != LEFT_OUT) {
                        overlaid[columnOfPair[pair]] = value;
                    }
                    break;
                }
            }
            cell = Image.next(buffer, value);
        }
        return overlaid;
    }

    void checkNesting(byte[] buffer, int[] cells) {
        for (int i : jsonColumns) {
            Image.checkNesting(members[i].type(), columns.get(i).name(), buffer, cells[i]);
        }
    }

    void write(JsonOutput out, byte[] buffer, int[] cells) {
        out.write('{');
        for (int i = 0; i < members.length; i++) {
            members[i].writeName(out, i == 0);
            Image.writeValue(out, members[i].type(), buffer, cells[i]);
        }
        out.write('}');
    }
}

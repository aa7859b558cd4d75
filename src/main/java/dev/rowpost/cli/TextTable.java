package dev.rowpost.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Help.Ansi;

/** Rows in aligned columns. A heading that starts with {@code >} puts its column to the right. */
final class TextTable {
    private final List<Boolean> rightAligned = new ArrayList<>();
    private final List<List<String>> rows = new ArrayList<>();

    TextTable(String... headings) {
        List<String> titles = new ArrayList<>();
        for (String heading : headings) {
            rightAligned.add(heading.startsWith(">"));
            titles.add(heading.replaceFirst("^>", ""));
        }
        rows.add(titles);
    }

    void add(String... cells) {
        rows.add(List.of(cells).stream().map(Terminal::printable).toList());
    }

    void print(Terminal terminal) {
        int[] widths = new int[rightAligned.size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], width(row.get(column)));
            }
        }
        for (List<String> row : rows) {
            List<String> cells = new ArrayList<>();
            for (int column = 0; column < widths.length; column++) {
                String cell = row.get(column);
                String padding = " ".repeat(widths[column] - width(cell));
                cells.add(rightAligned.get(column) ? padding + cell : cell + padding);
            }
            terminal.result(String.join("  ", cells).stripTrailing());
        }
    }

    /** A Japanese or Korean character takes two cells. */
    private static int width(String cell) {
        return Ansi.OFF.text(cell.replace('|', ' ')).getCJKAdjustedLength();
    }
}

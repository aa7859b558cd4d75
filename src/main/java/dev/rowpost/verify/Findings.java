package dev.rowpost.verify;

import dev.rowpost.api.Table;
import dev.rowpost.verify.Difference.Kind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one comparison of a table found. It counts every difference, and keeps the first few of each kind. */
public final class Findings {
    private final Table table;
    private final int examplesOfEach;
    private final Map<Kind, Long> counts = new EnumMap<>(Kind.class);
    private final List<Difference> examples = new ArrayList<>();
    private final Map<String, Long> columns = new LinkedHashMap<>();
    private long sourceRows;
    private long copyRows;
    private long changing;
    private long waiting;

    Findings(Table table, int examplesOfEach) {
        this.table = table;
        this.examplesOfEach = examplesOfEach;
    }

    public Table table() {
        return table;
    }

    public long sourceRows() {
        return sourceRows;
    }

    public long copyRows() {
        return copyRows;
    }

    public long count(Kind kind) {
        return counts.getOrDefault(kind, 0L);
    }

    public long differences() {
        return counts.values().stream().mapToLong(count -> count).sum();
    }

    public List<Difference> examples(Kind kind) {
        return examples.stream().filter(example -> example.kind() == kind).toList();
    }

    /** In how many rows each column differs. */
    public Map<String, Long> columns() {
        return new LinkedHashMap<>(columns);
    }

    /** Rows that changed between all checks, and so couldn't be compared. */
    public long changing() {
        return changing;
    }

    /** Rows that differ, and have events that no worker delivered in time. */
    public long waiting() {
        return waiting;
    }

    void add(Difference difference) {
        if (counts.merge(difference.kind(), 1L, Long::sum) <= examplesOfEach) {
            examples.add(difference);
        }
        difference.columns().forEach(column -> columns.merge(column, 1L, Long::sum));
    }

    void add(Kind kind, long rows) {
        counts.merge(kind, rows, Long::sum);
    }

    void addChanging() {
        changing++;
    }

    void addWaiting(long rows) {
        waiting += rows;
    }

    void setRows(long inSource, long inCopy) {
        sourceRows = inSource;
        copyRows = inCopy;
    }
}

package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Column;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Row;
import dev.rowpost.sink.Failures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a copy's current rows. It compares a row by the bytes of its values, so two values are equal only if they are exactly so. */
final class TableReader implements CopyReader {
    private final Server server;
    private final Target target;
    private final Supplier<Duration> left;
    private final Function<Row, Target.Values> reader;
    private final List<String> keyColumns;

    /** What the table is sorted by for each of them, so that its index is used. */
    private final List<String> keyTerms;

    private final String currentRows;
    private Optional<Page> lastPage = Optional.empty();

    TableReader(Server server, Target target, Supplier<Duration> left) {
        this.server = server;
        this.target = target;
        this.left = left;
        reader = target.newRowReader();
        keyColumns = target.key().stream().map(field -> Sql.name(field.name())).toList();
        keyTerms = IntStream.range(0, keyColumns.size())
                .mapToObj(place -> sortValue(place, keyColumns.get(place)))
                .toList();
        currentRows = "FROM " + Sql.name(target.stored().name()) + " FINAL WHERE " + Copy.DELETED + " = 0";
        if (keyColumns.size() != target.copy().table().key().size()
                || target.key().stream()
                        .anyMatch(field -> field.type().keyText("").isEmpty())) {
            throw Failures.outage(
                    target.stored().name() + " in ClickHouse doesn't have the source's key",
                    "Start a worker, and see rowpost doctor");
        }
    }

    @Override
    public long count() {
        return Long.parseLong(
                server.texts(List.of("count()"), currentRows, left).get(0).get(0));
    }

    @Override
    public List<Entry> scan(int limit) {
        if (lastPage.isPresent() && lastPage.get().next() == null) {
            return List.of();
        }
        lastPage = scanFrom(lastPage.map(Page::next).orElse(null), limit);
        return lastPage.orElseThrow().entries();
    }

    /** A position has the table's uuid, and then the bytes of the last key's values in hex. In another table it stands for the start. */
    @Override
    public Optional<Page> scanFrom(@Nullable List<String> position, int limit) {
        List<Target.Field> key = target.key();
        String uuid = target.stored().uuid();
        boolean goesOn = position != null
                && position.size() == key.size() + 1
                && position.get(0).equals(uuid);
        String after = position != null && goesOn ? " AND " + after(position.subList(1, position.size()), 0) : "";
        List<String> columns = new ArrayList<>(keyColumns);
        key.forEach(field ->
                columns.add(field.type().keyText(Sql.name(field.name())).orElseThrow()));
        List<ByteBuffer> last = new ArrayList<>();
        List<Entry> entries = server.select(
                columns,
                currentRows + after + " ORDER BY " + String.join(", ", keyTerms) + " LIMIT " + limit,
                4096L * limit,
                left,
                row -> {
                    last.clear();
                    key.forEach(field -> last.add(row.readValue(field.type())));
                    List<String> texts =
                            key.stream().map(field -> row.readString()).toList();
                    return new Entry(String.join(", ", texts), texts);
                });
        List<String> next = Stream.concat(Stream.of(uuid), last.stream().map(TableReader::hex))
                .toList();
        return Optional.of(new Page(entries, entries.size() < limit ? null : next));
    }

    /** ClickHouse's index doesn't serve a comparison of tuples. */
    private String after(List<String> values, int place) {
        String value =
                Sql.rows(sortValue(place, "c0"), List.of(target.key().get(place).type()), values.get(place));
        String column = keyTerms.get(place);
        return place == values.size() - 1
                ? column + " > " + value
                : "(" + column + " > " + value + " OR " + column + " = " + value + " AND " + after(values, place + 1)
                        + ")";
    }

    @Override
    public List<Optional<List<String>>> compare(List<Row> rows) {
        return compare(
                rows.stream().map(reader).toList(),
                rows.stream().mapToLong(TableReader::bytes).sum());
    }

    /** Also takes the size of the rows' texts. */
    List<Optional<List<String>>> compare(List<Target.Values> rows, long bytes) {
        List<Target.Field> fields = target.fields();
        List<Column> columns = target.copy().table().columns();
        List<List<ByteBuffer>> stored = lookUp(rows, fields, bytes);
        BinaryOutput expected = new BinaryOutput();
        List<Optional<List<String>>> answers = new ArrayList<>(rows.size());
        for (int i = 0; i < rows.size(); i++) {
            if (stored.get(i).isEmpty()) {
                answers.add(Optional.empty());
                continue;
            }
            // A column that the table lacks has no field, and so differs.
            boolean[] compared = new boolean[columns.size()];
            boolean[] differs = new boolean[columns.size()];
            for (ByteBuffer row : stored.get(i)) {
                BinaryInput copy = new BinaryInput(row);
                for (Target.Field field : fields) {
                    expected.truncate(0);
                    ByteBuffer value = copy.readValue(field.type());
                    compared[field.column()] = true;
                    differs[field.column()] |=
                            !field.tryWrite(expected, rows.get(i)) || !value.equals(expected.buffer());
                }
            }
            answers.add(Optional.of(IntStream.range(0, columns.size())
                    .filter(column -> differs[column] || !compared[column])
                    .mapToObj(column -> columns.get(column).name())
                    .toList()));
        }
        return answers;
    }

    @Override
    public List<Boolean> contains(List<Row> keys) {
        return lookUp(keys.stream().map(reader).toList(), List.of(), 0).stream()
                .map(found -> !found.isEmpty())
                .toList();
    }

    /** For each key, the bytes of these fields in each of its rows. It has several rows only in a table whose rows can move. */
    private List<List<ByteBuffer>> lookUp(List<Target.Values> keys, List<Target.Field> fields, long bytes) {
        BinaryOutput encoded = new BinaryOutput();
        int[] ends = new int[keys.size() + 1];
        for (int i = 0; i < keys.size(); i++) {
            Target.Values key = keys.get(i);
            if (!target.key().stream().allMatch(field -> field.tryWrite(encoded, key))) {
                encoded.truncate(ends[i]);
            }
            ends[i + 1] = encoded.size();
        }
        Map<ByteBuffer, List<ByteBuffer>> found = new HashMap<>();
        if (encoded.size() > 0) {
            List<ColumnType> keyTypes =
                    target.key().stream().map(Target.Field::type).toList();
            List<String> columns = new ArrayList<>(keyColumns);
            fields.forEach(field -> columns.add(Sql.name(field.name())));
            List<ColumnType> types = fields.stream().map(Target.Field::type).toList();
            String wanted = IntStream.range(0, keyTypes.size())
                    .mapToObj(place -> sortValue(place, "c" + place))
                    .collect(Collectors.joining(", "));
            // A Decimal takes up to 33 bytes for one digit, also in an array.
            long expectedBytes = encoded.size() + 17 * bytes + 33L * fields.size() * keys.size();
            server.select(
                            columns,
                            currentRows + " AND (" + String.join(", ", keyTerms) + ") GLOBAL IN "
                                    + Sql.rows(wanted, keyTypes, encoded.hex()),
                            expectedBytes,
                            left,
                            row -> Map.entry(row.readValues(keyTypes), row.readValues(types)))
                    .forEach(row -> found.computeIfAbsent(row.getKey(), key -> new ArrayList<>(1))
                            .add(row.getValue()));
        }
        return IntStream.range(0, keys.size())
                .mapToObj(i -> found.getOrDefault(encoded.buffer().slice(ends[i], ends[i + 1] - ends[i]), List.of()))
                .toList();
    }

    /** ClickHouse prints a decimal or a time otherwise than PostgreSQL, so only the source can compare such keys. */
    @Override
    public boolean matchesKeysByText() {
        return target.key().stream()
                .allMatch(field -> field.type().name().matches("(LowCardinality\\()?String\\)?|U?Int(16|32|64)|UUID"));
    }

    @Override
    public void close() {}

    private String sortValue(int place, String value) {
        return target.local().sortValue(target.key().get(place).name(), value);
    }

    private static long bytes(Row row) {
        return IntStream.range(0, row.columns().size())
                .mapToObj(row::utf8)
                .filter(Objects::nonNull)
                .mapToLong(ByteBuffer::remaining)
                .sum();
    }

    private static String hex(ByteBuffer value) {
        return HexFormat.of().formatHex(value.array(), value.arrayOffset(), value.arrayOffset() + value.remaining());
    }
}

package dev.rowpost.sink.postgres;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Column;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * Loads, compares and repairs the copy of a table with no key, in one fenced transaction. If the two sides' digests differ, the
 * source's rows go into a temporary table, and are paired with equal rows of the copy.
 */
final class WholeCopy {
    private static final String SOURCE_ROWS = "pg_temp.rowpost_source";
    private static final String UNPAIRED = "pg_temp.rowpost_unpaired";
    private static final String NUMBERED = """
            (SELECT *, row_number() OVER (PARTITION BY line) AS nth FROM (
                SELECT t.tableoid AS table_id, t.ctid AS place, pg_catalog.md5(ROW(%s)::text)::uuid AS line FROM %s t) lines)""";
    private static final String PAIR = """
            SET LOCAL work_mem = '64MB'; CREATE TEMPORARY TABLE %s ON COMMIT DROP AS
            SELECT s.place AS missing, c.table_id, c.place AS extra FROM %s s FULL JOIN %s c USING (line, nth) WHERE s.place IS NULL OR c.place IS NULL""";

    /** The rows that one side has sent. */
    private static final class Sum {
        RowDigest digest = RowDigest.NO_ROWS;
        long rows;

        void add(byte[] line) {
            digest = digest.plus(line);
            rows++;
        }
    }

    private final SqlSession session;
    private final Binding binding;
    private final Chunk chunk;
    private final ChunkWriter writer;
    private final List<Column> sent;
    private final List<String> sourceNames;

    WholeCopy(SqlSession session, Binding binding, Chunk chunk) {
        this.session = session;
        this.binding = binding;
        this.chunk = chunk;
        writer = new ChunkWriter(session, binding, chunk);
        sent = binding.table().columns().stream()
                .filter(column -> !binding.column(column.name()).isGenerated())
                .toList();
        sourceNames = sent.stream().map(Column::name).toList();
    }

    /** For a copy that no worker has created yet. */
    static Chunk.Counts countSource(Chunk chunk) throws SQLException {
        Sum source = new Sum();
        chunk.copyTo(chunk.table().columns().stream().map(Column::name).toList(), List.of(), source::add);
        return new Chunk.Counts(source.rows, 0, source.rows, 0, 0);
    }

    /** Adds the rows that the copy lacks. */
    void load(boolean replicaRole) throws SQLException {
        begin(replicaRole);
        if (session.rows("SELECT FROM " + binding.rowsSql() + " LIMIT 1").isEmpty()) {
            writer.copy(binding.target().sql(), sourceNames, List.of());
        } else {
            pairRows();
            apply(false);
        }
        writer.commit();
    }

    Chunk.Counts reconcile(boolean replicaRole, Function<Chunk.Counts, Chunk.Remedy> decision) throws SQLException {
        begin(replicaRole);
        Sum source = new Sum();
        chunk.copyTo(sourceNames, List.of(), source::add);
        Sum copy = readCopy();
        Chunk.Counts found = new Chunk.Counts(source.rows, copy.rows, 0, 0, 0);
        if (!source.digest.equals(copy.digest)) {
            found = pairRows();
        }
        Chunk.Remedy remedy = found.missing() + found.extra() == 0 ? Chunk.Remedy.NONE : decision.apply(found);
        if (remedy != Chunk.Remedy.NONE) {
            apply(remedy == Chunk.Remedy.MAKE_EQUAL && found.extra() > 0);
        }
        writer.commit();
        return found;
    }

    /** The chunk's rows are from before all undelivered events, so the copy must have applied none of those. */
    private void begin(boolean replicaRole) throws SQLException {
        writer.begin(replicaRole);
        AppliedEvents applied = new AppliedEvents(session, chunk.fences().get(0));
        if (applied.anyUnmarked(chunk.source())) {
            throw CopyBusyException.awaitsRepeat(binding.table().name());
        }
    }

    private Sum readCopy() throws SQLException {
        Sum sum = new Sum();
        CopyOut copy = session.connection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyOut("COPY (SELECT %s FROM %s t) TO STDOUT"
                        .formatted(each(column -> column.of("t")), binding.rowsSql()));
        for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
            sum.add(line);
        }
        return sum;
    }

    /** Rows are equal if their texts are, once the copy's types have read them. */
    private Chunk.Counts pairRows() throws SQLException {
        session.run("CREATE TEMPORARY TABLE %s (%s) ON COMMIT DROP"
                .formatted(SOURCE_ROWS, each(column -> Quote.name(column.name()) + " text")));
        long sourceRows = writer.copy(SOURCE_ROWS, sourceNames, List.of());
        session.run(PAIR.formatted(
                UNPAIRED,
                NUMBERED.formatted(each(column -> column.of("t") + "::" + column.type()), SOURCE_ROWS),
                NUMBERED.formatted(each(column -> column.of("t")), binding.rowsSql())));
        long missing = count(UNPAIRED + " WHERE missing IS NOT NULL");
        long extra = count(UNPAIRED + " WHERE extra IS NOT NULL");
        String altered = sent.stream()
                .filter(column -> !binding.keepsValues(column))
                .map(column -> binding.column(column.name()))
                .map(column -> " OR %1$s <> pg_catalog.concat(%1$s::%2$s)".formatted(column.of("t"), column.type()))
                .collect(Collectors.joining());
        return new Chunk.Counts(
                sourceRows,
                sourceRows - missing + extra,
                missing,
                extra,
                count(SOURCE_ROWS + " t WHERE false" + altered));
    }

    /** One statement, so that a row may replace one that a foreign key refers to. The delete runs first, and frees its unique values. */
    private void apply(boolean deleteExtra) throws SQLException {
        long root = binding.target().root();
        for (ForeignKeys.Key key :
                ForeignKeys.read(session, List.of(root), Set.of()).to(root)) {
            if (deleteExtra && key.onDelete().changesChild()) {
                throw Failures.outage(
                        "deleting rows of " + binding.label() + " would change rows of "
                                + key.child().table(),
                        "",
                        key.dropSql());
            }
        }
        session.run("""
                WITH deleted AS (DELETE FROM %s t USING %s u WHERE %s AND t.tableoid = u.table_id AND t.ctid = u.extra RETURNING 1)
                INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE
                SELECT %s FROM %s t JOIN %2$s u ON t.ctid = u.missing WHERE (SELECT pg_catalog.count(*) FROM deleted) >= 0""".formatted(
                        binding.rowsSql(),
                        UNPAIRED,
                        deleteExtra,
                        binding.target().sql(),
                        each(column -> Quote.name(column.name())),
                        each(column -> column.parse(column.of("t"))),
                        SOURCE_ROWS));
    }

    private long count(String rows) throws SQLException {
        return Long.parseLong(session.firstText("SELECT pg_catalog.count(*) FROM " + rows));
    }

    private String each(Function<CatalogColumn, String> part) {
        return sourceNames.stream().map(binding::column).map(part).collect(Collectors.joining(", "));
    }
}

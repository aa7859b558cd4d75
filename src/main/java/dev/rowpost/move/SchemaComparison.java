package dev.rowpost.move;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Compares the schemas and sequences of a cut-over's two databases. */
public final class SchemaComparison {
    private static final String MAJOR_VERSION = "SELECT current_setting('server_version_num')::integer / 10000";

    /** Where the target's schema comes from, and what it has by now. */
    public enum Target {
        /** The user has made it, so it may have more than the source's. */
        OF_OWN_QUEUE,
        /** A move has made it, and it still lacks what {@link Move#finish} gives it. */
        FOLLOWING,
        FINISHED
    }

    /**
     * How the schemas differ.
     *
     * @param risks the differences that keep the target from taking the source's place
     * @param sequences those of the target that were moved on
     * @param lacking statements that give the target what it lacks
     * @param notes the other differences of its schema, which have no statement and are no loss
     */
    public record Result(List<Loss> risks, List<String> sequences, List<String> lacking, List<String> notes) {}

    private final SqlSession source;
    private final SqlSession target;
    private final LeftBehind leftBehind;
    private final SchemaReader sourceSchema;
    private final SchemaReader targetSchema;

    SchemaComparison(SqlSession source, SqlSession target, LeftBehind leftBehind) throws SQLException {
        this.source = source;
        this.target = target;
        this.leftBehind = leftBehind;
        int version = Math.min(majorVersion(source), majorVersion(target));
        sourceSchema = new SchemaReader(source, version);
        targetSchema = new SchemaReader(target, version);
    }

    SchemaReader sourceSchema() {
        return sourceSchema;
    }

    /**
     * Looks for what the target's schema lacks, or has in another form.
     *
     * @param moveSequences whether to move the target's sequences up to the source's
     */
    public Result compare(Map<TableName, TableName> copies, boolean moveSequences, Target kind) throws SQLException {
        boolean beforeFinish = kind == Target.FOLLOWING;
        Databases databases = new Databases(source, target, copies);
        return source.read(() -> target.write(() -> {
            Sequences sequences = new Sequences(databases);
            sequences.compare(leftBehind.otherSchemas());
            List<String> moved = moveSequences ? sequences.move() : List.of();
            Schema wanted = sourceSchema.read(databases.copyNames(sequences.copies()));
            Schema found = targetSchema.read();
            Definitions.Result differences = new Definitions(
                            databases,
                            beforeFinish ? wanted.beforeFinish() : wanted,
                            beforeFinish ? found.beforeFinish() : found,
                            kind)
                    .compare(leftBehind::includes);
            List<String> lacking = new ArrayList<>(differences.statements());
            sequences.lacking().forEach((name, sql) -> {
                if (!leftBehind.includes(name.toString())) {
                    lacking.add(sql);
                }
            });
            return new Result(
                    leftBehind.includes(LeftBehind.SCHEMA_DIFFERENCES) ? List.of() : differences.risks(),
                    moved,
                    lacking.stream().map(sql -> sql + ";").toList(),
                    differences.notes());
        }));
    }

    private static int majorVersion(SqlSession session) throws SQLException {
        return Integer.parseInt(session.read(() -> session.firstText(MAJOR_VERSION)));
    }
}

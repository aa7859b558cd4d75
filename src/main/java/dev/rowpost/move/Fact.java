package dev.rowpost.move;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a database's schema says: that an object exists with some definition, or an attribute of the object.
 * Each statement is empty if none is needed, and null if Rowpost can't write it.
 *
 * @param value equal in two databases if they agree. It may hold a secret, and is never printed.
 * @param add gives this fact to a database that lacks it
 * @param change gives this value to a database that has another
 * @param remove takes the fact from this database
 * @param probe creates a temporary object with the same definition, or null if the value has no expression
 */
record Fact(
        Key key,
        String value,
        Subject subject,
        Step step,
        @Nullable String add,
        @Nullable String change,
        @Nullable String remove,
        @Nullable String probe,
        Risk risk) {

    /**
     * @param object its kind and name, such as {@code policy own_rows on public.orders}
     * @param aspect the attribute, or an empty text for the definition
     */
    record Key(String object, String aspect) {
        @Override
        public String toString() {
            return aspect.isEmpty() ? object : aspect + " of " + object;
        }
    }

    /** An object in one database. A column has its table's. */
    record Id(long catalog, long oid) {}

    /**
     * The object that a fact is about. Its names are those that it should have in the target.
     *
     * @param relation the table or view that it is or belongs to, as SQL, or an empty text
     * @param renamed whether that relation has another name in the source
     * @param place its schema and relation in this database, as {@code --leave-behind} takes them
     * @param twin the name of a temporary table like the relation
     */
    record Subject(
            String type,
            String identity,
            String relation,
            boolean renamed,
            String place,
            Id id,
            long relationOid,
            @Nullable String twin) {
        /** The name of an index or a constraint, as SQL. */
        String name() {
            return identity.replaceFirst(
                    type.equals("index") ? "^(\"[^\"]*\"|[^.\"])+\\." : Pattern.quote(" on " + relation) + "$", "");
        }
    }

    /** The order in which statements run. */
    enum Step {
        REMOVALS,
        SCHEMAS,
        EXTENSIONS,
        OBJECTS,
        /** What the statement that creates an object includes, and an existing object gets by itself. */
        NEW_PARTS,
        ROWS,
        DEFAULTS,
        IDENTITIES,
        CONSTRAINTS,
        INDEXES,
        FOREIGN_KEYS,
        PARTS,
        ATTRIBUTES,
        REFRESHES,
        OWNERS
    }

    /** When a difference would, with no error, let someone see or do more, or change a result. */
    enum Risk {
        NONE,
        /** If both databases have the fact, with different values. */
        CHANGED,
        ANY
    }

    /** Reads a row of {@code facts.sql}. */
    static Fact read(ResultSet row) throws SQLException {
        return new Fact(
                new Key(row.getString(1), row.getString(2)),
                row.getString(3),
                new Subject(
                        row.getString(4),
                        row.getString(5),
                        row.getString(6),
                        row.getBoolean(7),
                        row.getString(8),
                        new Id(row.getLong(9), row.getLong(10)),
                        row.getLong(11),
                        row.getString(17)),
                Step.valueOf(row.getString(12)),
                row.getString(13),
                row.getString(14),
                row.getString(15),
                row.getString(16),
                Risk.valueOf(row.getString(18)));
    }

    boolean isDefinition() {
        return key.aspect().isEmpty();
    }

    /** Whether {@link #change} is a {@code DROP} and then {@link #add}, so that the object loses its attributes. */
    boolean changeRecreates() {
        return change != null && change.endsWith("; " + add);
    }

    /** The {@code DROP} of a fact whose change {@linkplain #changeRecreates recreates} it. */
    String drop() {
        String both = Objects.requireNonNull(change);
        return both.substring(0, both.length() - ("; " + add).length());
    }

    /** Whether it defines a table, a view or a sequence. */
    boolean definesRelation() {
        return isDefinition() && subject.identity().equals(subject.relation());
    }
}

package dev.rowpost.move;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * A privilege of one role on one object.
 *
 * @param object as in {@link Fact.Key}
 * @param prefix what comes before {@code GRANT} for a default privilege, or an empty text
 * @param on the object as {@code GRANT} takes it
 * @param ofOwner whether the role owns the object
 * @param ofMainRole whether the role is the one that is connected, or the database's owner
 * @param initial what it had when the object was new
 */
record Privilege(
        String object,
        String prefix,
        String name,
        String on,
        String role,
        boolean ofOwner,
        boolean ofMainRole,
        Level held,
        Level initial,
        String place) {

    /** In the order of the numbers in {@code privileges.sql}. */
    enum Level {
        NONE,
        HELD,
        GRANTABLE
    }

    static Privilege read(ResultSet row) throws SQLException {
        return new Privilege(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                row.getBoolean(6),
                row.getBoolean(7),
                Level.values()[row.getInt(8)],
                Level.values()[row.getInt(9)],
                row.getString(10));
    }

    /** The two databases' owners of an object stand for each other. */
    List<String> key() {
        return ofOwner ? List.of(object, name) : List.of(object, name, role);
    }

    boolean isChanged() {
        return held != initial;
    }

    /** The statement that takes a role from one level to another. */
    String change(String grantee, Level from, Level to) {
        if (to.compareTo(from) > 0) {
            return "%sGRANT %s ON %s TO %s%s"
                    .formatted(prefix, name, on, grantee, to == Level.GRANTABLE ? " WITH GRANT OPTION" : "");
        }
        return "%sREVOKE %s%s ON %s FROM %s%s"
                .formatted(
                        prefix,
                        to == Level.HELD ? "GRANT OPTION FOR " : "",
                        name,
                        on,
                        grantee,
                        from == Level.GRANTABLE ? " CASCADE" : "");
    }
}

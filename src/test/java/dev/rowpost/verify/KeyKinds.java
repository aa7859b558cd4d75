package dev.rowpost.verify;

import java.util.stream.Stream;

/** Tables {@code t (a, b, v)} of 1,200 rows, whose key {@code (a, b)} starts with each kind of type. */
final class KeyKinds {
    static final String SOURCE = "dev.rowpost.verify.KeyKinds#tables";

    private KeyKinds() {}

    static Stream<String> tables() {
        return Stream.of(
                table("uuid", "md5(n::text)::uuid"),
                table("varchar(20)", "E'it''s ?\\\\\"{あ%s' || n"),
                table("citext", "'Ab' || n / 700"),
                table("timestamptz", "to_timestamp(n * 1.001)"),
                table("numeric", "n / 7.0"),
                table("bytea", "int4send(n)"),
                table("char(9)", "n"),
                table("cidr", "'10.0.0.0'::inet + n"),
                table("int[]", "ARRAY[n, NULL]"),
                table("jsonb", "CASE n % 2 WHEN 0 THEN to_jsonb(n::text) ELSE jsonb_build_array(n) END"),
                table("positive", "n"),
                table("mood", "(enum_range(NULL::mood))[n % 2 + 1]"));
    }

    private static String table(String type, String value) {
        return """
                CREATE TABLE t (a %s, b int, v text, PRIMARY KEY (a, b));
                INSERT INTO t SELECT %s, n, 'v' FROM generate_series(1, 1200) n""".formatted(type, value);
    }

    static String types() {
        return "CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('sad', 'glad');"
                + " CREATE DOMAIN positive AS int CHECK (VALUE > 0); ";
    }
}

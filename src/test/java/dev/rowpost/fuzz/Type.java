package dev.rowpost.fuzz;

import java.util.List;
import java.util.stream.Stream;

/**
 * A column type with few values, so that writes collide. Some values are equal though their texts differ.
 *
 * @param keyable whether it can be sorted and hashed
 */
record Type(String sql, boolean keyable, List<String> values) {
    static final String DEFINITIONS = """
            CREATE EXTENSION citext;
            CREATE TYPE mood AS ENUM ('a', 'b', 'c', 'd,"', 'NULL', 'spare0');
            CREATE TYPE pair AS (n int, s text);
            CREATE DOMAIN amount AS numeric CHECK (VALUE >= 0)""";
    static final Type INT = of("int", true, "-1|0|1|2|3|4|5|6|7|8|9|10");
    static final Type BIGINT = of("bigint", true, "0|1|2|3|4|5|9007199254740993|-9223372036854775808");
    static final Type NUMERIC = of("numeric", true, "0|0.00|1|1.0|1.00|10|1.50|1.5|1e-30|NaN");
    static final Type TEXT = of("text", true, "|a|A|a |NULL|null|\\N|it's \"x\"\\|a\tb\n|日本語🍣|1|{,}");
    static final Type MOOD = of("public.mood", true, "a|b|c|d,\"|NULL");
    static final List<Type> ALL = List.of(
            INT,
            INT,
            INT,
            BIGINT,
            NUMERIC,
            TEXT,
            MOOD,
            of("varchar(9)", true, "|a|b|c|d|é| a"),
            of("char(3)", true, "|a|a |b|abc| a"),
            of("public.citext", true, "a|A|b|B|straße|Straße|c"),
            of("public.amount", true, "0|1|1.0|2|2.50|2.5"),
            of("float8", true, "0|-0|0.30000000000000004|0.3|NaN|-Infinity|5e-324|1e100"),
            of("uuid", true, "0".repeat(32) + "|" + "f".repeat(32) + "|" + "a1".repeat(16) + "|" + "2b".repeat(16)),
            of(
                    "timestamptz",
                    true,
                    "2026-02-03 04:05:06.7+00|2026-03-02 00:00+05:30|infinity|0044-03-15 12:00+00 BC|epoch"),
            of("date", true, "2026-02-03|2026-03-02|-infinity|0044-03-15 BC|1582-10-10"),
            of("interval", true, "P1D|PT24H|P30D|P1M|PT0S|P-1DT2H|PT36H"),
            of("bytea", true, "|\\x00|\\x5c22|\\xff00|abc"),
            of("inet", true, "192.0.2.1|192.0.2.1/24|::1|2001:db8::/32"),
            of("int[]", true, "{}|{1}|{1,NULL}|[0:1]={1,2}|{1,2}|{{1},{2}}"),
            of("jsonb", true, "null|1|1.0|\"a\"|{\"a\": [1.50]}|{\"a\": [1.5]}|[]"),
            of("numrange", true, "empty|[1,2)|[1.0,2)|(,)|[2,2]"),
            of("boolean", false, "t|f"),
            of("json", false, "null|{\"a\":1, \"a\":2}|\"\\u0000\"|[\n]|1e1000000"),
            of("text[]", false, "{}|{NULL,\"NULL\",\"\",\"a,b\"}|{\"\\\\\"}"),
            of("public.pair", false, "(,)|(1,\"\")|(2,\"a \"\"b\"\"\")"),
            of("box[]", false, "{}|{(1,1),(0,0);(3,3),(2,2)}"),
            of("point", false, "(0,-0)|(0.30000000000000004,1)"),
            of("xml", false, "|<a/>|a &amp; <b/>"),
            of("money", false, "0|-1234.5"),
            of("varbit", false, "|0|0101"));
    static final List<Type> KEYS = ALL.stream().filter(Type::keyable).toList();

    private static Type of(String sql, boolean keyable, String values) {
        return new Type(sql, keyable, Stream.of(values.split("\\|", -1)).toList());
    }

    String literal(Dice dice) {
        return quote(dice.pick(values));
    }

    static String quote(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}

package dev.rowpost.move;

import dev.rowpost.postgres.Quote;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The script that {@code pg_restore} prints, split into the archive's entries. Rowpost runs them itself, so that it can
 * choose their order and their transactions.
 *
 * @param settings the statements that a transaction runs before any entry
 * @param entries in an order in which they run
 */
record Dump(String settings, List<Entry> entries) {
    /** An object of the source: the OID of its system catalog, and its own. */
    record Id(long catalog, long oid) {}

    /**
     * @param number its number in the archive, which {@code needs} refers to
     * @param kind such as {@code TABLE} or {@code FK CONSTRAINT}
     */
    record Entry(int number, Id id, List<Integer> needs, String kind, String schema, String name, String sql) {
        /** Whether it only adds to another entry's object, as a comment or a grant does. */
        boolean isAddition() {
            return id.catalog() == 0;
        }

        /** The driver would split the SQL at each semicolon, also inside {@code BEGIN ATOMIC}. The server does it right. */
        String statement() {
            return "DO " + Quote.literal("BEGIN EXECUTE " + Quote.literal(sql) + "; END");
        }

        /** Without its SQL, which may have a password. */
        @Override
        public String toString() {
            return kind.toLowerCase(Locale.ROOT) + " " + name + (schema.equals("-") ? "" : " in " + schema);
        }
    }

    private static final Pattern LISTED = Pattern.compile("(?md)^(\\d+); (\\d+) (\\d+) ");

    // A change of the access method is printed before the header of the table that it is for.
    private static final Pattern HEADER = Pattern.compile("""
            (?md)^(SET default_table_access_method = .*;\\n\\n)?--
            -- TOC entry (\\d+) \\(class (\\d+) OID (\\d+)\\)
            (?:-- Dependencies: ([\\d ]+)\\n)?-- Name: (.*); Type: ([A-Z ]+); Schema: (.*); Owner: (.*)
            (?:-- .*\\n)*--
            """);

    private static final Pattern FOR_ROLE =
            Pattern.compile("(?md)^(ALTER DEFAULT PRIVILEGES) FOR ROLE (?:(?:\"[^\"]*\")++|\\S+)");

    private static final String SETTINGS = """
            SET LOCAL search_path = ''; SET LOCAL check_function_bodies = off; SET LOCAL client_min_messages = error;
            SET LOCAL lock_timeout = 0; SET LOCAL random_page_cost TO DEFAULT; SET LOCAL lc_monetary TO DEFAULT;
            SET LOCAL standard_conforming_strings =\s""";

    private record Owned(Entry entry, String owner) {}

    /**
     * Takes the output of {@code pg_restore --list}, and the verbose script with and without owners.
     *
     * @param mainRoles their objects will belong to the role that runs the script, and all others keep their owners
     */
    static Dump parse(String list, String withOwners, String withoutOwners, List<String> mainRoles) {
        Set<String> listed = LISTED.matcher(list)
                .results()
                .map(line -> line.group(1) + " " + line.group(2) + " " + line.group(3))
                .collect(Collectors.toSet());
        Map<Integer, Owned> plain = split(withoutOwners, listed);
        List<Entry> entries = new ArrayList<>();
        split(withOwners, listed)
                .forEach((number, one) -> entries.add(
                        mainRoles.contains(one.owner())
                                ? forThisRole(Objects.requireNonNull(plain.get(number))
                                        .entry())
                                : one.entry()));
        String preamble = HEADER.split(withOwners, 2)[0];
        return new Dump(
                SETTINGS + (preamble.contains("\nSET standard_conforming_strings = off;") ? "off" : "on"), entries);
    }

    /** Default privileges name their role even with {@code --no-owner}. */
    private static Entry forThisRole(Entry entry) {
        if (!entry.kind().equals("DEFAULT ACL")) {
            return entry;
        }
        String sql = FOR_ROLE.matcher(entry.sql()).replaceAll("$1");
        return new Entry(entry.number(), entry.id(), entry.needs(), entry.kind(), entry.schema(), entry.name(), sql);
    }

    /** A function's body may have a header that was pasted from another dump, so only the listed ones count. */
    private static Map<Integer, Owned> split(String script, Set<String> listed) {
        List<MatchResult> headers = HEADER.matcher(script)
                .results()
                .filter(header -> listed.contains(header.group(2) + " " + header.group(3) + " " + header.group(4)))
                .toList();
        // The lines after this are for psql.
        int end = script.lastIndexOf("\n--\n-- PostgreSQL database dump complete");
        Map<Integer, Owned> entries = new LinkedHashMap<>();
        for (int i = 0; i < headers.size() && end > 0; i++) {
            MatchResult header = headers.get(i);
            Entry entry = new Entry(
                    Integer.parseInt(header.group(2)),
                    new Id(Long.parseLong(header.group(3)), Long.parseLong(header.group(4))),
                    Stream.ofNullable(header.group(5))
                            .flatMap(numbers -> Stream.of(numbers.split(" ", -1)))
                            .map(Integer::valueOf)
                            .toList(),
                    header.group(7),
                    header.group(8),
                    header.group(6),
                    Objects.requireNonNullElse(header.group(1), "")
                            + script.substring(
                                    header.end(),
                                    i + 1 < headers.size() ? headers.get(i + 1).start() : end));
            entries.put(entry.number(), new Owned(entry, header.group(9)));
        }
        if (headers.size() != listed.size() || entries.size() != listed.size()) {
            throw new PgDump.FailedException(
                    "pg_restore lists %d entries, and its script has %d".formatted(listed.size(), headers.size()));
        }
        return entries;
    }
}

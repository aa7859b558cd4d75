package dev.rowpost.transform.jq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.testing.Programs;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest {
    private static final String EVENT = """
            {"op":"u","key":{"id":7},"before":{"id":7,"price":10,"returned":null},"ts_ms":1798191000121,"context":{"actor":"ann"},
             "after":{"id":7,"price":12.50,"name":"Lamp \\"é\\" & 😀/x","tags":["a","b","c","a"],"returned":"2026-12-25T09:30:00.120000Z"}}""";

    static String run(String expression, String input) {
        byte[] json = input.getBytes(UTF_8);
        return JsonValues.write(Query.parse(expression)
                .apply(JsonValues.read(json, json.length), json.length)
                .orElseThrow());
    }

    @Test
    void agreesWithJq() throws Exception {
        List<String> expressions =
                Files.readAllLines(Path.of("src/test/resources/dev/rowpost/transform/expressions.txt"));
        String program = expressions.stream().map(one -> "[" + one + "]").collect(Collectors.joining(","));
        Process jq = new ProcessBuilder(Programs.require("jq"), "-c", program)
                .redirectErrorStream(true)
                .start();
        try (OutputStream in = jq.getOutputStream()) {
            in.write(EVENT.getBytes(UTF_8));
        }
        List<String> expected =
                new String(jq.getInputStream().readAllBytes(), UTF_8).lines().toList();
        assertThat(expected).hasSameSizeAs(expressions);

        ObjectMapper json = new ObjectMapper();
        Comparator<JsonNode> asDoubles =
                (a, b) -> a.equals(b) || (a.isNumber() && b.isNumber() && a.asDouble() == b.asDouble()) ? 0 : 1;
        List<String> differences = new ArrayList<>();
        for (int i = 0; i < expressions.size(); i++) {
            String ours = run("[" + expressions.get(i) + "]", EVENT);
            if (!json.readTree(ours).equals(asDoubles, json.readTree(expected.get(i)))) {
                differences.add(expressions.get(i) + " gives " + ours + ", not " + expected.get(i));
            }
        }
        assertThat(differences).isEmpty();
    }

    /** These hold on a machine with no jq too. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            "\\(.price * 100 | round)" => "1999"
            "\\(.ms / 1000 | floor)" => "1798191000"
            [.price | floor] | join("") => "19"
            [.ms / 1000, 2e23 * 1, 1e15 * 1, 1e16 * 1, 0.0001 * 1, 0.00001 * 1, 0 * -1, nan, -infinite] | @text => "[1798191000.121,2e+23,1000000000000000,1e+16,0.0001,1e-05,-0,null,-1.7976931348623157e+308]"
            [.ms / 1000] | [@csv, @sh, @uri, "\\(.)"] => ["1798191000.121","1798191000.121","%5B1798191000.121%5D","[1798191000.121]"]
            map_values(select(. != null)) => {"price":19.99,"ms":1798191000121}
            {} | [(.a = .b) // 3, .a = (.b // 3)] => [{"a":null},{"a":3}]
            [true or (true and false), (true or true) and false, false and true or true] => [true,false,true]
            [true or true and false, true or false and true and false, false or true and false or true] => [true,true,true]
            [-3 % 3, (-3) % 3, -(1 + 2) * 2, 2 * -1 * 3, .price * -1 / 100, 8 / (-2) / 2] => [-0,0,-6,-6,-0.1999,-2]
            ["😀", "（"] | sort => ["（","😀"]
            ["30d", "4F", "0x1p3", "1e2"] | map(try tonumber catch "bad" | . == "bad") => [true,true,true,false]
            [("abc")? // "0" | tonumber] => []
            def abs: 1; def g: def r: 2; r; def h: def r: 3; r; [abs, g, h] => [1,2,3]
            [try .price | floor] => [19]
            .def or ((true or true) and false) => false
            "(a) def f(" | [., test("\\\\(a[)]")] => ["(a) def f(",true]
            [first((1, 2) | first(., 3))] => [1]
            . as {$absent} | [$absent] => [null]
            del(.none[1:], .price, .ms) => {"none":null}
            [[null] | recurse] => [[null],null]
            [] | has(-0.5) => false
            "é😀" | match(".+").string => "é😀"
            [(1, 2) + (10, 20)] => [11,12,21,22]
            """)
    void itGivesJqsText(String expression, String expected) {
        assertThat(run(expression, "{\"price\":19.99,\"ms\":1798191000121,\"none\":null}"))
                .isEqualTo(expected);
    }

    /** What the manual lists as different from jq 1.6. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            9007199254740993 | [. + 2, . - 2, . * 3, . % 10, -., . / 1] => [9007199254740995,9007199254740991,27021597764222979,3,-9007199254740993,9007199254740992]
            [9223372036854775807 + 1, try (1e19 % 10) catch "error"] => [9223372036854776000,"error"]
            "😀,aaa" | [index(","), indices("aa")] => [1,[2,3]]
            [1, null, null, 2] | map_values(values) => [1,2]
            [limit(0; 1), first(("1", "2") | tonumber?)] => [1]
            "aab" | gsub("^a"; "") => "ab"
            {a: "x"} | try ((.a)? |= tonumber) catch "error" => "error"
            now > 1700000000 => true
            """)
    void theListedDifferencesHold(String expression, String expected) {
        assertThat(run(expression, "null")).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            .a = .b // 3 => // beside =
            {b: (.a // .b |= 3)} => // beside |=
            2 + 3 as $x | $x => an operator before as
            1, 2 as $x | $x => an operator before as
            try tonumber // 0 => an operator after try
            1, try .a | .b => an operator before try
            1 + def f: 2; f | 3 => an operator before def
            8 / -2 / 2 => a minus sign
            def f: 1; def g: f; def f: 2; [g, f] => defines f/0 twice
            def g: length; def length: 7; g => defines length/0 and also calls
            def f: g; def g: 1; f => calls g/0
            def f($a): a; f(1) => calls a/0
            limit(3; repeat(. * 2)) => write while(true; f)
            {$nothing} => $nothing is not defined
            $__loc__ => $__loc__
            @base32 "\\(.)" => @base32
            test("a\\\\Kb") => \\K
            test("a++") => possessive
            scan("[\\\\w-.]+") => put a hyphen last
            """)
    void whatCannotGiveJqsResultIsRefusedByName(String expression, String construct) {
        assertThatThrownBy(() -> Query.parse(expression))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(construct);
    }

    @Test
    void aRowWithTheMostColumnsStaysWithinTheLimits() {
        String row = IntStream.range(0, 1600)
                .mapToObj(i -> "\"c" + i + "\":" + (i % 2 == 0 ? "null" : i))
                .collect(Collectors.joining(",", "{", "}"));

        assertThat(run("[map_values(values), walk(values)] | map(length)", row)).isEqualTo("[800,800]");
    }

    @Test
    void sortingTellsLargeIdsApart() {
        assertThat(run(
                        "[sort, unique, min, max, (group_by(.) | length), . - [9007199254740992]]",
                        "[9007199254740993,9007199254740992]"))
                .isEqualTo(
                        "[[9007199254740992,9007199254740993],[9007199254740992,9007199254740993],9007199254740992,9007199254740993,2,[9007199254740993]]");
    }

    @Test
    void numbersKeepEveryDigit() {
        String numbers =
                "[9007199254740993,123456789012345678901234567890,1.500,0.1000000000000000000001,1e+100,1E-7,-0.0,1e1000000]";

        assertThat(run("map({n: .} | .n)", numbers)).isEqualTo(numbers);
        assertThat(run("tojson | fromjson | map(tostring | tonumber)", numbers)).isEqualTo(numbers);
        assertThat(run("\"\\(.[1]) \\(.[2])\"", numbers)).isEqualTo("\"123456789012345678901234567890 1.500\"");
        assertThat(run("[.[0] == 9007199254740992, [.[0]] > [9007199254740992], .[0] + 2, .[2] == 1.5]", numbers))
                .isEqualTo("[false,true,9007199254740995,true]");
    }

    @Test
    void aTextMayHaveManyMatchesOrEmptyOnes() {
        assertThat(run("\"a \" * 20000 | gsub(\" \"; \"\") == \"a\" * 20000", "0"))
                .isEqualTo("true");
        assertThat(run("\"a \" * 2000 | [splits(\" \")] | length", "0")).isEqualTo("2001");
        assertThat(run("[gsub(\"\"; \"-\"), gsub(\"^\"; \">\"), gsub(\"x*\"; \"\")]", "\"aé\""))
                .isEqualTo("[\"-a-é-\",\">aé\",\"aé\"]");
    }

    @Test
    void aSearchTellsLargeIdsApart() {
        assertThat(run(
                        ". as [$a, $b] | [([$a] | contains([$b]), inside([$b]), index($b)), indices($b), rindex($a)]",
                        "[9007199254740992,9007199254740993]"))
                .isEqualTo("[false,false,null,[1],0]");
    }

    @Test
    void fromdateReadsTheTimesThatEventsHave() {
        assertThat(
                        run(
                                "map(fromdate | todate)",
                                "[\"2026-12-25T09:30:00.920000Z\",\"2026-12-25T09:30:00.120000\",\"2026-12-25T11:30:00+02:00\",\"2026-12-25\"]"))
                .isEqualTo(
                        "[\"2026-12-25T09:30:00Z\",\"2026-12-25T09:30:00Z\",\"2026-12-25T09:30:00Z\",\"2026-12-25T00:00:00Z\"]");
        assertThat(run("[(\" a b \" | trim), (-2 | abs), (1 | [limit(3; while(true; . * 2))])]", "0"))
                .isEqualTo("[\"a b\",2,[1,2,4]]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "def f: f; f",
                "def f: try f catch f; f",
                "until(false; .)",
                "last(while(true; 1))",
                "last(range(1e18))",
                "[range(1e9)]",
                "[range(1e9) | \"x\" * 1000000]",
                "\"x\" * 2e9",
                "reduce range(99) as $i (\"x\"; . + .)",
                "reduce range(99) as $i (0; [., .]) | . == .",
                "reduce range(99) as $i (0; {a: ., b: .}) | \"\\(.)\"",
                "[range(999)] as $a | [$a[] as $x | $a[] as $y | $a[] | empty]",
                "[] | .[2e9] = 1",
                "null | setpath([2e9]; 1)",
                "[range(9999) | \"\"] | join(\"x\" * 1000000)",
                "\"a\" * 60 + \"!\" | test(\"^(a|aa)+\\\\1$\")",
                "\"x\" * 9000000 | [., .]",
                "[range(99999)] | contains(.)",
                "\"a\" * 60 + \"!\" | sub(\"^(a|aa)+\\\\1$\"; \"\")",
                "\"a\" * 60 | [gsub(\"a\"; \"b\", \"c\")]",
                "[range(99999) | 0] | index(.[:50000] + [1])",
                "[range(99999) | 0] | .[.[:50000] + [1]]",
                "[range(99999) | 0] | getpath([.[:50000] + [1]])",
                "\"a\" * 4000000 | contains(.[:2000000] + \"b\")",
                "\"a,\" * 7000000 | split(\",\") | length",
                "\"a\" * 9000000 | . / \"\" | length",
                "\"x\" * 15000000 | explode | length",
                "reduce range(600) as $i (0; [.])"
            })
    void anExpressionThatLoopsOrGrowsStopsAtALimit(String expression) {
        assertThatThrownBy(() -> run(expression, "{}"))
                .isInstanceOf(EventRejectedException.class)
                .hasMessageMatching(".*(limit of|stack).*");
    }

    @Test
    void aLargeEventStaysWithinTheLimits() {
        String rows = IntStream.range(0, 50_000)
                .mapToObj(i -> "{\"n\":" + i + "}")
                .collect(Collectors.joining(",", "[", "]"));

        assertThat(run(". as $all | map({m: (.n + ($all | length))}) | last", rows))
                .isEqualTo("{\"m\":99999}");
    }

    @Test
    void itReadsNoFileAndNoVariable() {
        for (String expression : List.of(
                "env.PATH", "input", "input_filename", "debug_scope", "import \"a\" as $a; $a", "include \"a\"; .")) {
            assertThatThrownBy(() -> Query.parse(expression))
                    .hasMessageMatching(".*(not a function|can't read files).*");
        }
        assertThatThrownBy(() -> run("$ENV.PATH", "0")).hasMessageContaining("$ENV is not defined");
    }

    @Test
    void aMistakeIsFoundAtTheStartWithItsPlace() {
        assertThatThrownBy(() -> Query.parse("{a: 1,\n b: }")).hasMessage("has a jq syntax error at line 2, column 5");
        assertThatThrownBy(() -> Query.parse("(.a")).hasMessage("has a jq syntax error at its end");
        assertThatThrownBy(() -> Query.parse(".op == 'u'")).hasMessage("has a jq syntax error at line 1, column 8");
        assertThatThrownBy(() -> Query.parse("if .a then lenght else 0 end")).hasMessageContaining("lenght/0");
    }
}

package dev.rowpost.transform.jq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.EventRejectedException;
import dev.rowpost.transform.jq.RealJq.Case;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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
    void agreesWithJq(@TempDir Path folder) throws Exception {
        List<Case> cases =
                Files.readAllLines(Path.of("src/test/resources/dev/rowpost/transform/expressions.txt")).stream()
                        .map(expression -> new Case("[" + expression + "]", EVENT))
                        .toList();
        Iterator<String> expected = new RealJq(folder).run(cases).iterator();

        for (Case one : cases) {
            assertThat(run(one.expression(), one.input())).as(one.expression()).isEqualTo(expected.next());
        }
    }

    /** These hold on a machine with no jq too. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            "\\(.price * 100 | round)" => "1999"
            "\\(.ms / 1000 | floor)" => "1798191000"
            [.price | floor] | join("") => "19"
            [.ms / 1000, 2e23 * 1, 1e15 * 1, 1e16 * 1, 0.0001 * 1, 0.00001 * 1, 0 * -1, nan, -infinite] | @text => "[1798191000.121,2e+23,1000000000000000,1e+16,0.0001,1e-05,-0,null,-1.7976931348623157e+308]"
            {} | .a = .b // 3 => {"a":null}
            def f: 1; def g: f; def f: 2; [g, f] => [1,2]
            1 | [limit(3; repeat(. * 2))] => [2,2,2]
            map_values(select(. != null)) => {"price":19.99,"ms":1798191000121}
            [1, null, null, 2] | map_values(values) => [1,2]
            [] | has(-0.5) => false
            "b" | [scan("(a)?")] => [[""],[""]]
            [(1, 2) + (10, 20)] => [11,12,21,22]
            try ((.price?) | error("later")) catch . => "later"
            try (.price + "a") catch . => "number (19.99) and string (\\"a\\") cannot be added"
            "a-b.c d" | [scan("[\\\\w-.]+")] => ["a-b.c","d"]
            """)
    void itGivesJqsText(String expression, String expected) {
        assertThat(run(expression, "{\"price\":19.99,\"ms\":1798191000121,\"none\":null}"))
                .isEqualTo(expected);
    }

    /** What the manual lists as different from jq 1.7.1. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            9007199254740993 | [. + 2, . - 2, . * 3, . % 10, -., . / 1] => [9007199254740995,9007199254740991,27021597764222979,3,-9007199254740993,9007199254740992]
            [9223372036854775807 + 1, pow(2; 62) % 1000] => [9223372036854776000,904]
            "😀,a" | [index(","), indices("a")] => [1,[2]]
            [1, 2] | [reduce .[] as $x (0, 10; . + $x)] => [3,13]
            [2026, 13, 40, 0, 0, 0] | todate => "2027-03-12T00:00:00Z"
            {a: 1 + 2, b: . as $x | 4, c: 5} => {"a":3,"b":4,"c":5}
            {a: [1]} | [[leaf_paths], ([recurse_down] | length)] => [[["a",0]],3]
            -1 | gmtime | mktime => -1
            now > 1700000000 => true
            """)
    void theListedDifferencesHold(String expression, String expected) {
        assertThat(run(expression, "null")).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            if .a then strptime("%F") end => strptime/1
            builtins => builtins/0
            _merge => _merge/0
            def f: g; def g: 1; f => g/0
            (1 as $x | 2), $x => $x is not defined
            $__loc__ => $__loc__
            break $out => break $out
            @base32 "\\(.)" => @base32
            . as [$a] ?// $a | $a => ?//
            {(1): 2} => key
            strftime("%F %V") => %V in strftime
            test("a\\\\Kb") => \\K in a regular expression
            gsub("a\\\\X"; ""; .flags) => \\X in a regular expression
            match(.pattern; "gl") => flag l
            splits("a(?i)b|c") => (?i) after the start
            scan("(?=a)*") => (?=)*
            capture("(?<=a+)b") => look-behind
            """)
    void whatCannotGiveJqsResultIsRefusedByName(String expression, String construct) {
        assertThatThrownBy(() -> Query.parse(expression))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(construct);
    }

    @Test
    void suchAConstructInAnEventFailsItDespiteTry() {
        assertThatThrownBy(() -> run("try test(.) catch false", "\"\\\\K\""))
                .isInstanceOf(EventRejectedException.class)
                .hasMessageStartingWith("it uses \\K in a regular expression");
        assertThatThrownBy(() -> run(". as $format | 0 | strftime($format)?", "\"%V\""))
                .hasMessageStartingWith("it uses %V in strftime");
    }

    @Test
    void anErrorThatIsNotCaughtQuotesNoData() {
        assertThatThrownBy(() -> run(". + 1", "\"secret\"")).hasMessage("string and number cannot be added");
        assertThatThrownBy(() -> run(".[.]", "\"secret\"")).hasMessageNotContaining("secret");
        assertThatThrownBy(() -> run("fromdate", "\"secret\"")).hasMessageNotContaining("secret");
        assertThatThrownBy(() -> run(".id", "\"secret\"")).hasMessage("Cannot index string with string \"id\"");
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
        assertThat(run(
                        "[sort, unique, min, (group_by(.) | length), . - [9007199254740992]]",
                        "[9007199254740993,9007199254740992]"))
                .isEqualTo(
                        "[[9007199254740992,9007199254740993],[9007199254740992,9007199254740993],9007199254740992,2,[9007199254740993]]");
    }

    @Test
    void fromdateReadsTheTimesThatEventsHave() {
        assertThat(
                        run(
                                "map(fromdate | todate)",
                                "[\"2026-12-25T09:30:00.920000Z\",\"2026-12-25T09:30:00.120000\",\"2026-12-25T11:30:00+02:00\",\"2026-12-25\"]"))
                .isEqualTo(
                        "[\"2026-12-25T09:30:00Z\",\"2026-12-25T09:30:00Z\",\"2026-12-25T09:30:00Z\",\"2026-12-25T00:00:00Z\"]");
        assertThat(run("[(\" a b \" | trim), (-2 | abs), (1 | [limit(3; recurse(. * 2))])]", "0"))
                .isEqualTo("[\"a b\",2,[1,2,4]]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "def f: f; f",
                "def f: try f catch f; f",
                "until(false; .)",
                "last(repeat(1))",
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
                "[range(99999)] | . - .",
                "last(recurse(. , .))",
                "[range(30) | [0, 1]] | last(combinations)",
                "\"a\" * 60 + \"!\" | sub(\"^(a|aa)+\\\\1$\"; \"\")",
                "\"a\" * 60 | [gsub(\"a\"; range(1e9) | tostring)]",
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
        assertThat(run(
                        ".[].n += 1 | del(.[] | select(.n % 2 == 0)) | INDEX(.n) | with_entries(.value |= .n) | add",
                        rows))
                .isEqualTo("625000000");
        assertThat(run(
                        IntStream.range(0, 1600)
                                .mapToObj(i -> "c" + i)
                                .collect(Collectors.joining(",", "{", "} | length")),
                        "{}"))
                .isEqualTo("1600");
        assertThat(run("\"" + "\\(.)".repeat(1600) + "\" | length", "7")).isEqualTo("1600");
        assertThat(run("def down: if . > 0 then . - 1 | down end; down", "100")).isEqualTo("0");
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

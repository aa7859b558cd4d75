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
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest {
    private static final String EVENT = """
            {"op":"u","key":{"id":7},"before":{"id":7,"price":10,"returned":null},"ts_ms":1798191000121,"context":{"actor":"ann"},
             "after":{"id":7,"price":12.50,"name":"Lamp \\"é\\" & 😀/x","tags":["a","b","c","a"],"returned":"2026-12-25T09:30:00.120000Z"}}""";

    private static String run(String expression, String input) {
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
        assertThat(run("[(\" a b \" | trim), (-2 | abs), (1 | [limit(3; repeat(. * 2))])]", "0"))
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

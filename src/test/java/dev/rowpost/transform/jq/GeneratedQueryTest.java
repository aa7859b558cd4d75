package dev.rowpost.transform.jq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.EventRejectedException;
import dev.rowpost.transform.jq.RealJq.Case;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares the printed results and errors of random expressions with jq's. For a longer run, set
 * {@code -Djq.seeds=1-2000 -Djunit.jupiter.execution.timeout.mode=disabled}.
 */
class GeneratedQueryTest {
    private static final int CASES_PER_SEED = 250;

    /** These are never the same as jq's. */
    private static final Set<String> NOT_COMPARED = Set.of("now", "builtins");

    /** In jq, arithmetic rounds such an integer. */
    private static final Pattern LARGE_INTEGER = Pattern.compile("(?<![.\\d])\\d{16,19}(?![.\\d])");

    @Test
    void randomExpressionsGiveJqsText(@TempDir Path folder) throws Exception {
        RealJq jq = new RealJq(folder);
        String[] seeds = System.getProperty("jq.seeds", "1-20").split("-", 2);
        List<String> differences = new ArrayList<>();
        int generated = 0;
        int equal = 0;
        int withoutError = 0;
        for (long seed = Long.parseLong(seeds[0]); seed <= Long.parseLong(seeds[1]); seed++) {
            Map<Case, String> ours = runHere(new Generator(seed));
            Iterator<String> theirs = jq.run(List.copyOf(ours.keySet())).iterator();
            generated += CASES_PER_SEED;
            for (Map.Entry<Case, String> one : ours.entrySet()) {
                Case tried = one.getKey();
                String expected = theirs.next();
                if (expected.equals(one.getValue())) {
                    equal++;
                    withoutError += expected.contains("{\"error\":") ? 0 : 1;
                } else if (!expected.equals(RealJq.CRASHED)
                        && !rounded(expected).equals(rounded(one.getValue()))) {
                    differences.add("seed %d: %s%n  input %s%n  here  %s%n  jq    %s%n"
                            .formatted(seed, tried.expression(), tried.input(), one.getValue(), expected));
                }
            }
        }
        System.out.printf(
                "%d expressions, %d differ, %d equal, %d of those without an error%n",
                generated, differences.size(), equal, withoutError);
        assertThat(differences.stream().limit(10)).isEmpty();
        // About a tenth of the grammar's expressions are there to be refused.
        assertThat(equal).as("accepted and equal").isGreaterThan(generated * 87 / 100);
        assertThat(withoutError).isGreaterThan(generated * 2 / 3);
    }

    @Test
    void everydayExpressionsAreAcceptedAndGiveJqsText(@TempDir Path folder) throws Exception {
        String event = Files.readString(Generator.GRAMMAR.resolveSibling("everyday.json"))
                .strip();
        List<Case> cases = Files.readAllLines(Generator.GRAMMAR.resolveSibling("everyday.txt")).stream()
                .map(line -> new Case("[" + line + "]", event))
                .toList();

        assertThat(cases.stream().map(one -> QueryTest.run(one.expression(), event)))
                .containsExactlyElementsOf(new RealJq(folder).run(cases));
    }

    @Test
    void theGrammarHasEveryFunction() throws IOException {
        Set<String> words = Set.copyOf(List.of(Files.readString(Generator.GRAMMAR)
                .replaceAll("(?m)^(?!  ).*|[‹«]\\w+", "")
                .split("\\W+")));

        assertThat(Builtins.NAMES.stream()
                        .map(name -> name.replaceAll("@|/.*", ""))
                        .distinct()
                        .filter(name -> !name.startsWith("_") && !words.contains(name)))
                .containsExactlyInAnyOrderElementsOf(NOT_COMPARED);
    }

    /** Leaves out a case that is refused, and one that passes a limit, since jq would run for ever. */
    private static Map<Case, String> runHere(Generator generator) {
        Map<Case, String> results = new LinkedHashMap<>();
        for (int i = 0; i < CASES_PER_SEED; i++) {
            Case one = new Case(generator.expression(), generator.input());
            try {
                results.put(one, QueryTest.run(one.expression(), one.input()));
            } catch (IllegalArgumentException e) {
                assertThat(e)
                        .as(one.toString())
                        .hasMessageMatching(".*(needs parentheses|twice|also calls|regular expression|syntax error).*");
            } catch (EventRejectedException e) {
                if (!String.valueOf(e.getMessage()).matches(".*(limit of|stack allows).*")) {
                    results.put(one, "(fails despite try: " + e.getMessage() + ")");
                }
            }
        }
        return results;
    }

    private static String rounded(String result) {
        return LARGE_INTEGER
                .matcher(result)
                .replaceAll(digits ->
                        ExactNumber.of(Double.parseDouble(digits.group())).asText());
    }
}

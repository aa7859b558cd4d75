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
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares the printed results and errors of random expressions with jq's. For a longer run, set
 * {@code -Djq.seeds=1-2000 -Djunit.jupiter.execution.timeout.mode=disabled}.
 */
class GeneratedQueryTest {
    private static final int CASES_PER_SEED = 250;

    /** jq 1.7 lacks the first three, and the last is never the same. {@link QueryTest} has them. */
    private static final Set<String> NOT_COMPARED = Set.of("trim", "leaf_paths", "recurse_down", "now");

    /** In jq, arithmetic rounds such an integer. */
    private static final Pattern LARGE_INTEGER = Pattern.compile("(?<![.\\d])\\d{16,19}(?![.\\d])");

    @Test
    void randomExpressionsGiveJqsText(@TempDir Path folder) throws Exception {
        RealJq jq = new RealJq(folder);
        String[] seeds = System.getProperty("jq.seeds", "1-40").split("-", 2);
        List<String> differences = new ArrayList<>();
        int generated = 0;
        int equal = 0;
        int withoutError = 0;
        for (long seed = Long.parseLong(seeds[0]); seed <= Long.parseLong(seeds[1]); seed++) {
            Map<Case, String> ours = runHere(new Generator(seed));
            Iterator<String> theirs = jq.run(List.copyOf(ours.keySet())).iterator();
            generated += CASES_PER_SEED;
            for (Map.Entry<Case, String> one : ours.entrySet()) {
                String expected = theirs.next();
                if (expected.equals(one.getValue())) {
                    equal++;
                    withoutError += expected.contains("{\"error\":") ? 0 : 1;
                } else if (!rounded(expected).equals(rounded(one.getValue()))) {
                    differences.add("seed %d: %s%n  input %s%n  here  %s%n  jq    %s%n"
                            .formatted(
                                    seed,
                                    one.getKey().expression(),
                                    one.getKey().input(),
                                    one.getValue(),
                                    expected));
                }
            }
        }
        System.out.printf("%d expressions, %d equal, %d of those without an error%n", generated, equal, withoutError);
        assertThat(differences.stream().limit(10)).isEmpty();
        assertThat(equal).isGreaterThan(generated * 98 / 100);
        assertThat(withoutError).isGreaterThan(generated / 2);
    }

    @Test
    void theGrammarHasEveryFunction() throws IOException {
        Set<String> words = Set.copyOf(List.of(Files.readString(Generator.GRAMMAR)
                .replaceAll("(?m)^(?!  ).*|[‹«]\\w+", "")
                .split("\\W+")));
        Stream<String> defined = Pattern.compile("(?m)^def (\\w+)")
                .matcher(Definitions.SOURCE)
                .results()
                .map(name -> name.group(1));

        assertThat(Stream.concat(defined, Builtins.TABLE.keySet().stream().map(name -> name.replaceAll("/.*", "")))
                        .filter(name -> !name.startsWith("_") && !words.contains(name)))
                .containsExactlyInAnyOrderElementsOf(NOT_COMPARED);
    }

    /** Leaves out a case with a refused regular expression, and one that passes a limit, since jq would run for ever. */
    private static Map<Case, String> runHere(Generator generator) {
        Map<Case, String> results = new LinkedHashMap<>();
        for (int i = 0; i < CASES_PER_SEED; i++) {
            Case one = new Case(generator.expression(), generator.input());
            try {
                results.put(one, QueryTest.run(one.expression(), one.input()));
            } catch (Unsupported e) {
                assertThat(e).as(one.toString()).hasMessageContaining("regular expression");
            } catch (IllegalArgumentException e) {
                results.put(one, RealJq.REFUSED);
            } catch (EventRejectedException e) {
                assertThat(e).as(one.toString()).hasMessageMatching(".*(limit of|stack|regular expression).*");
            }
        }
        return results;
    }

    private static String rounded(String result) {
        return LARGE_INTEGER
                .matcher(result)
                .replaceAll(digits -> Num.of(Double.parseDouble(digits.group())).text());
    }
}

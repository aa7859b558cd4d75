package dev.rowpost.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.tools.Tools;
import dev.rowpost.tools.bench.Result.Measure;
import dev.rowpost.tools.bench.Result.Series;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

class ResultTest {
    @TempDir
    Path folder;

    private static Result result(String scenario, Metric metric, List<Double> rowpost, List<Double> peer) {
        Measure measure = new Measure(metric, List.of(Series.of("Rowpost", rowpost), Series.of("A <peer> & co", peer)));
        return new Result(scenario, "a machine", List.of(measure), Map.of("Another", "not installed"));
    }

    @Test
    void comparesMediansInTheDirectionThatIsBetter() {
        List<Double> rowpost = List.of(900.0, 100.0, 200.0);
        List<Double> peer = List.of(300.0, 500.0);

        assertThat(String.join(
                        "\n", result("s", Metric.rate("Rate"), rowpost, peer).lines()))
                .containsSubsequence("200", "100 to 900, n=3", "400", "Rowpost is 0.50x as good", "Another: skipped");
        assertThat(String.join(
                        "\n",
                        result("s", Metric.cost("Time", "ms"), rowpost, peer).lines()))
                .contains("Rowpost is 2.00x as good");
    }

    @Test
    void mergesSavedRunsIntoOneChartInWhichTheLastRunOfAScenarioCounts() throws Exception {
        Path first = save(
                "first",
                result("backlog", Metric.rate("Old"), List.of(1.0), List.of(2.0)),
                result("latency", Metric.cost("Delay", "ms"), List.of(3.0), List.of(4.0)));
        Path second = save("second", result("backlog", Metric.rate("New"), List.of(5.0), List.of(6.0)));
        Path chart = folder.resolve("chart.svg");

        int exit = Tools.commandLine()
                .setOut(new PrintWriter(new StringWriter()))
                .execute("bench", "--from=" + first, "--from=" + second, "--chart=" + chart);

        assertThat(exit).isZero();
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(chart.toFile())
                        .getDocumentElement()
                        .getTextContent())
                .containsSubsequence("New", "5.00", "A <peer> & co", "6.00", "Delay", "less is better")
                .doesNotContain("Old");
    }

    @Test
    void refusesAContestantThatIsNoRowpostJar() throws Exception {
        for (Path jar : List.of(folder.resolve("absent.jar"), Files.writeString(folder.resolve("text.jar"), "text"))) {
            StringWriter err = new StringWriter();

            int exit = Tools.commandLine().setErr(new PrintWriter(err)).execute("bench", "backlog", "--jar=" + jar);

            assertThat(exit).isEqualTo(2);
            assertThat(err.toString()).contains(jar + " is not a runnable rowpost.jar");
        }
    }

    private Path save(String name, Result... results) throws Exception {
        return Files.write(
                folder.resolve(name),
                List.of(results).stream()
                        .map(new JsonMapper()::writeValueAsString)
                        .toList());
    }
}

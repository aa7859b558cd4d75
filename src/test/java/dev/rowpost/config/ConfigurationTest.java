package dev.rowpost.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {
    private static final String SECRET = "hunter2";
    private static final Map<String, String> ENVIRONMENT =
            Map.of("A", "a:\n[1, #x", "EMPTY", "", "REFERENCE", "${A}", "UNDECODED", SECRET + "\uFFFD");

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {"0123", "0x1F", "1e3", "1.50", "no", "off", "True", "12:30", "2026-12-25", "a#b", "$2a$10$x"})
    void aScalarStaysTheTextThatWasWritten(String text) throws IOException {
        Configuration configuration = read("queues:\n  " + text + ":\n    value: " + text);

        assertThat(configuration.queue(text).text("value")).contains(text);
    }

    static Stream<Arguments> variables() {
        return Stream.of(
                arguments("<${A}>", "<a:\n[1, #x>"),
                arguments("${REFERENCE}", "${A}"),
                arguments("${UNSET:-postgresql://h:5432/db}", "postgresql://h:5432/db"),
                arguments("${EMPTY:-default}", "default"),
                arguments("x${EMPTY}${UNSET:-}", "x"),
                arguments("${UNSET:-{schema}.{table}}", "{schema}.{table}"),
                arguments("${UNSET:-${ALSO_UNSET:-deep}}", "deep"),
                arguments("${REFERENCE:-${UNSET}}", "${A}"),
                arguments("$${A} $$ $A", "${A} $$ $A"));
    }

    @ParameterizedTest
    @MethodSource("variables")
    void variablesAreReadAfterParsing(String written, String value) throws IOException {
        assertThat(read("queues:\n  q:\n    value: " + written).queue("q").text("value"))
                .contains(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a b ", "a b\n", "a b\r\n", "a b \t\n\n"})
    void whiteSpaceAtAVariablesEndIsDropped(String value, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("rowpost.yaml"), "source: {url: '${A}/${BLANK:-c} '}");

        assertThat(Configuration.read(file, Map.of("A", value, "BLANK", "\n")).sourceUrl())
                .contains("a b/c ");
    }

    static Stream<Arguments> secretFiles() {
        return Stream.of(
                arguments("pä ${A}", UTF_8),
                arguments("pä ${A}\n", UTF_8),
                arguments("pä ${A} \r\n\r\n", UTF_8),
                arguments("\uFEFFpä ${A}\r\n", UTF_8),
                arguments("\uFEFFpä ${A}\r\n", UTF_16LE));
    }

    @ParameterizedTest
    @MethodSource("secretFiles")
    void aSecretFileGivesItsTextHoweverItWasSaved(String content, Charset charset) throws IOException {
        Files.writeString(folder.resolve("secret"), content, charset);

        assertThat(read("source: {url: '<${file:${UNSET:-" + folder + "}/secret}>'}")
                        .sourceUrl())
                .contains("<pä ${A}>");
    }

    static Stream<Arguments> badSecretFiles() {
        return Stream.of(
                arguments("other", SECRET.getBytes(UTF_8), "does not exist"),
                arguments("secret", "\n".getBytes(UTF_8), "is empty"),
                arguments("secret", (SECRET + "ä!").getBytes(ISO_8859_1), "is not text in UTF-8"),
                arguments("secret", SECRET.getBytes(UTF_16LE), "is not text in UTF-8"));
    }

    @ParameterizedTest
    @MethodSource("badSecretFiles")
    void aBadSecretFileIsNamedAndNotQuoted(String name, byte[] content, String problem) throws IOException {
        Files.write(folder.resolve(name), content);
        Configuration configuration = read("source: {url: '${file:" + folder + "/secret}'}");

        assertThatThrownBy(configuration::sourceUrl)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageStartingWith("source.url needs the file " + folder + "/secret, which " + problem)
                .hasMessageNotContaining(SECRET);
    }

    @Test
    void anUnsetVariableStopsOnlyWhatUsesIt() throws IOException {
        Configuration configuration = read("""
                source: {url: here}
                http: {listen: "${UNSET}"}
                queues:
                  good: {sink: {type: file}}
                  bad: {sink: {secret: "${HOOK_SECRET}"}}
                """);

        assertThat(configuration.sourceUrl()).contains("here");
        assertThat(configuration.queueNames()).containsExactly("good", "bad");
        assertThat(configuration.queue("good").section("sink").text("type")).contains("file");
        assertThatThrownBy(() -> configuration.queue("bad"))
                .hasMessageStartingWith("queues.bad.sink.secret needs the environment variable HOOK_SECRET");
        assertThatThrownBy(() -> configuration.queue("god")).hasMessageEndingWith("one of: good, bad");
    }

    @Test
    void readsFilesAsEditorsSaveThem() throws IOException {
        String text = "%YAML 1.2\n---\nsource:\n  url: 価格 # é\nqueues: null\n---\n";
        for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
            for (String lineEnd : List.of("\n", "\r\n", "\r")) {
                Configuration configuration = read(("\uFEFF" + text.replace("\n", lineEnd)).getBytes(charset));

                assertThat(configuration.sourceUrl()).contains("価格");
                assertThat(configuration.queueNames()).isEmpty();
            }
        }
        assertThat(read("# Nothing yet.\n").sourceUrl()).isEmpty();
        assertThatThrownBy(() -> read("source: {url: café}".getBytes(ISO_8859_1)))
                .hasMessageEndingWith("is not in UTF-8; save it as UTF-8");
    }

    @Test
    void ownKeysWinOverMergedOnes() throws IOException {
        Options queue = read("""
                        x-first: &first {a: first, b: first}
                        x-second: &second {b: second, c: &c second}
                        queues:
                          q:
                            a: own
                            <<: [*first, *second]
                            d: *c
                        """).queue("q");

        assertThat(queue.keys().stream().map(key -> key + "=" + queue.requiredText(key)))
                .containsExactly("a=own", "b=first", "c=second", "d=second");
    }

    @Test
    void listenTakesAHostAndAPort() throws IOException {
        assertThat(read("http: {listen: '[::1]:9187'}").listen().orElseThrow()).hasToString("/[0:0:0:0:0:0:0:1]:9187");
        assertThat(read("http:\n  listen: 127.0.0.1:0").listen().orElseThrow()).hasToString("/127.0.0.1:0");
    }

    static Stream<Arguments> mistakes() {
        StringBuilder bomb = new StringBuilder("x-0: &a0 [x, x, x, x, x, x, x, x, x]\n");
        for (int i = 1; i < 12; i++) {
            bomb.append("x-%d: &a%d [%s]\n".formatted(i, i, ("*a" + (i - 1) + ", ").repeat(9)));
        }
        return Stream.of(
                arguments("source:\n  url: hunter2\n  url: b", "line 3, column 3: the key url is given twice"),
                arguments("source:\n\turl: hunter2", "line 2, column 1: YAML allows no tab"),
                arguments(
                        "source:\n\u00A0\u00A0url: hunter2", "line 2, column 1: this has a curly quote, or a no-break"),
                arguments("source:\n  url: “hunter2”", "line 2, column 8: this has a curly quote"),
                arguments("source:\n  url:\u00A0hunter2", "line 2, column 3: this has a curly quote, or a no-break"),
                arguments("```yaml\nsource: {}\n```", "line 1, column 1: a backtick starts this; remove a code fence"),
                arguments("source: {}\n---\nqueues: {}", "line 3, column 1: a second document"),
                arguments("source:\n  url: \"hunter2\nqueues: {}", "line 2, column 8: this quote is never closed"),
                arguments("source:\n  url: \"C:\\Users\\hunter2\"", "line 2, column 8: a backslash"),
                arguments("source:\n  url: !hunter2", "if it starts with !"),
                arguments("source:\n  url: !a!hunter2", "line 2"),
                arguments("source:\n  url: *hunter2", "if it starts with *"),
                arguments("source:\n  url: &hunter2", "source.url is empty"),
                arguments("source:\n  url: @hunter2", "starts with punctuation"),
                arguments("source:\n  url: a: hunter2", "line 2, column 9: a colon is not expected"),
                arguments("source:\n  url: null", "source.url is empty"),
                arguments("source:\n  url: {hunter2}", "if it has braces or a comma"),
                arguments("source:\n  a: b\n  url:hunter2\n", "a colon and a space"),
                arguments("source: {url:hunter2}", "write a space after a key's colon"),
                arguments("source: {url: a,hunter2}", "braces or a comma"),
                arguments("source: {url: ${hunter2}}", "put a value in quotes if it has ${NAME}"),
                arguments("source: {url: '${hunter2'}", "source.url has a ${ that starts neither"),
                arguments("source: {url: '${A-hunter2}'}", "source.url has a ${ that starts neither"),
                arguments("source: {url: '${UNDECODED}'}", "LC_ALL=C.UTF-8"),
                arguments("source: {url: '" + "${X:-".repeat(9) + "}".repeat(9) + "'}", "more than 8 defaults"),
                arguments("source: hunter2", "source must be a mapping"),
                arguments("source: {password: hunter2}", "source.password is an unknown key"),
                arguments("sources: {}", "the keys here are http, plugins, queues, source"),
                arguments("queues: [hunter2]", "queues must be a mapping"),
                arguments("queues:\n  ${NAME}: {}", "variables are not read in keys"),
                arguments("queues: {<<: hunter2}", "<< takes a mapping"),
                arguments("queues: &loop {q: *loop}", "no anchor above"),
                arguments("http: {listen: 9187}", "http.listen must be a host and a port"),
                arguments("http: {listen: '127.0.0.1:70000'}", "http.listen must be a host and a port"),
                arguments("plugins: no/such/folder", "plugins is not a readable folder"),
                arguments("hunter2", "must be a mapping with keys"),
                arguments("source: hunter2\0", "the control character U+0000"),
                arguments("a: " + "[".repeat(50_000), "more than 16 levels"),
                arguments(bomb.toString(), "more than 100000 values"),
                arguments("#".repeat(InputFiles.MAX_BYTES + 1), "over the limit of 1 MB"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("mistakes")
    void aMistakeGetsOneLineWithoutTheSecret(String text, String message) {
        assertThatThrownBy(() -> {
                    Configuration configuration = read(text);
                    configuration.sourceUrl();
                    configuration.listen();
                    configuration.sinkLoader();
                })
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(message)
                .hasMessageNotContainingAny(SECRET, "\n")
                .hasNoCause();
    }

    private Configuration read(String text) throws IOException {
        return read(text.getBytes(UTF_8));
    }

    private Configuration read(byte[] bytes) throws IOException {
        return Configuration.read(Files.write(folder.resolve("rowpost.yaml"), bytes), ENVIRONMENT);
    }
}

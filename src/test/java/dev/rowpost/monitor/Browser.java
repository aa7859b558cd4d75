package dev.rowpost.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.Programs;
import dev.rowpost.tools.peers.Installed;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Headless Chromium, through the few WebDriver calls that the console's test needs. */
final class Browser implements AutoCloseable {
    private static final Pattern STARTED = Pattern.compile("successfully on port (\\d+)\\.");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String chromium = Programs.require("chromium");
    private final Path folder;
    private final Process driver;
    private String session = "";

    Browser(Path folder) throws IOException {
        this.folder = folder;
        int major = Installed.version(Path.of(chromium)).orElseThrow().major();
        String program = Installed.require("chromedriver", String.valueOf(major), found -> found.major() == major);
        driver = new ProcessBuilder(program, "--port=0")
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("chromedriver.log").toFile())
                .start();
    }

    void open(String url) throws Exception {
        Matcher port = await().atMost(Duration.ofMinutes(1))
                .until(() -> STARTED.matcher(Files.readString(folder.resolve("chromedriver.log"))), Matcher::find);
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--hide-scrollbars",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--window-size=1280,1100",
                "--user-data-dir=" + folder.resolve("profile")));
        if (Programs.runAsRoot()) {
            flags.add("--no-sandbox");
        }
        Map<String, ?> wanted = Map.of(
                "goog:chromeOptions", Map.of("binary", chromium, "args", flags),
                "goog:loggingPrefs", Map.of("browser", "WARNING"));
        session = "http://127.0.0.1:" + port.group(1) + "/session";
        session += "/"
                + post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                        .get("sessionId")
                        .asString();
        post("/url", Map.of("url", url));
    }

    /** The text of each element that matches. */
    List<String> texts(String selector) throws Exception {
        return evaluate("[...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector)
                .valueStream()
                .map(JsonNode::asString)
                .toList();
    }

    JsonNode evaluate(String expression, String... arguments) throws Exception {
        return post("/execute/sync", Map.of("script", "return " + expression, "args", List.of(arguments)));
    }

    void click(String selector) throws Exception {
        JsonNode element = post("/element", Map.of("using", "css selector", "value", selector));
        post("/element/" + element.iterator().next().asString() + "/click", Map.of());
    }

    /** Script errors, failed requests and breaches of the content security policy. */
    List<String> complaints() throws Exception {
        return post("/se/log", Map.of("type", "browser")).findValuesAsString("message");
    }

    void resize(int width, int height) throws Exception {
        // A window can't be as narrow as a phone.
        post(
                "/goog/cdp/execute",
                Map.of(
                        "cmd",
                        "Emulation.setDeviceMetricsOverride",
                        "params",
                        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false)));
    }

    void screenshot(Path file) throws Exception {
        JsonNode picture = send(HttpRequest.newBuilder(URI.create(session + "/screenshot")));
        Files.write(file, Base64.getDecoder().decode(picture.asString()));
    }

    private JsonNode post(String path, Map<String, ?> body) throws Exception {
        return send(HttpRequest.newBuilder(URI.create(session + path)).POST(BodyPublishers.ofString(Json.write(body))));
    }

    private JsonNode send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(request.build(), BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return JsonMapper.shared().readTree(response.body()).get("value");
    }

    @Override
    public void close() throws IOException, InterruptedException {
        try {
            if (session.contains("/session/")) {
                send(HttpRequest.newBuilder(URI.create(session)).DELETE());
            }
        } finally {
            driver.descendants().forEach(ProcessHandle::destroyForcibly);
            driver.destroyForcibly().waitFor();
        }
    }
}

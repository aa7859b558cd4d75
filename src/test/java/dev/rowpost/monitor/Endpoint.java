package dev.rowpost.monitor;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Map;
import java.util.stream.Collectors;

/** A worker's {@code http.listen}, from outside. */
public record Endpoint(String url) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public HttpResponse<String> send(String method, String path) throws IOException, InterruptedException {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create(url).resolve(path))
                        .method(method, BodyPublishers.noBody())
                        .build(),
                BodyHandlers.ofString());
    }

    public int status(String path) throws IOException, InterruptedException {
        return send("GET", path).statusCode();
    }

    public String body(String path) throws IOException, InterruptedException {
        return send("GET", path).body();
    }

    /** Each series by its name and labels, without their quotes. */
    public Map<String, Double> metrics() throws IOException, InterruptedException {
        return body("/metrics")
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')).replace("\"", ""),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
    }
}

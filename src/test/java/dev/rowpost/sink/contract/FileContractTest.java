package dev.rowpost.sink.contract;

import static java.nio.file.StandardOpenOption.WRITE;

import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class FileContractTest extends SinkContract {
    @TempDir
    Path root;

    @Override
    Destination openDestination() throws Exception {
        Path folder = Files.createDirectory(root.resolve("mounted"));
        Path file = folder.resolve("events.jsonl");
        return new Destination() {
            @Override
            public Map<String, Object> options() {
                return Map.of("type", "file", "path", file);
            }

            @Override
            public List<JsonNode> read() throws Exception {
                return Files.readAllLines(file).stream()
                        .map(JsonMapper.shared()::readTree)
                        .toList();
            }

            @Override
            public Refusal refusal() {
                return new Refusal("[".repeat(10_001) + "]".repeat(10_001), "levels", "JSON that is nested too deeply");
            }

            @Override
            public AutoCloseable stop() throws Exception {
                Path away = Files.move(folder, root.resolve("away"));
                return () -> Files.move(away, folder);
            }

            @Override
            public AutoCloseable freeze() throws Exception {
                FileChannel other = FileChannel.open(file, WRITE);
                other.lock();
                return other;
            }
        };
    }
}

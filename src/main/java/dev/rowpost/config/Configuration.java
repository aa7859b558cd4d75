package dev.rowpost.config;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A configuration file. Variables are read only in the parts that are asked for, so that a command needs no secret of
 * a queue that it doesn't use.
 */
public final class Configuration {
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[([^]]+)]|([^\\s:/]+)):(\\d{1,5})");

    private final Map<String, Object> root;
    private final Variables variables;

    private Configuration(Map<String, Object> root, Variables variables) {
        this.root = root;
        this.variables = variables;
    }

    /**
     * Reads the file and checks the keys outside the queues.
     *
     * @throws ConfigurationException as every method here does, for a mistake in the part that it reads
     */
    public static Configuration read(Path file, Map<String, String> environment) {
        return read(file, environment, new InputFiles());
    }

    /** The same, with this reading of the file and of the files that it refers to. */
    public static Configuration read(Path file, Map<String, String> environment, InputFiles files) {
        Map<String, Object> root = YamlFile.read(file, files);
        // These only hold anchors.
        root.keySet().removeIf(key -> key.startsWith("x-"));
        Options top = new Options("", root);
        Options source = top.section("source");
        Options http = top.section("http");
        top.section("queues");
        top.text("plugins");
        top.text("target_connections");
        top.refuseUnknownKeys();
        source.text("url");
        source.text("max_connections");
        source.refuseUnknownKeys();
        http.text("listen");
        http.refuseUnknownKeys();
        return new Configuration(root, new Variables(environment, files));
    }

    /** The files that have been read for it so far. */
    public InputFiles files() {
        return variables.files();
    }

    /** {@code source.url}. */
    public Optional<String> sourceUrl() {
        return only("source", root, "").section("source").text("url");
    }

    /** {@code source.max_connections}. The URL's variables aren't read for it, since {@code --url} may replace that. */
    public OptionalInt maxConnections(int most) {
        Map<?, ?> source = root.get("source") instanceof Map<?, ?> keys ? keys : Map.of();
        return count("max_connections", source, "source", most);
    }

    /** {@code target_connections}. */
    public OptionalInt targetConnections(int most) {
        return count("target_connections", root, "", most);
    }

    private OptionalInt count(String key, Map<?, ?> mapping, String place, int most) {
        return only(key, mapping, place).number(key, 1, most).stream()
                .mapToInt(Long::intValue)
                .findFirst();
    }

    /** {@code http.listen}, resolved. */
    public Optional<InetSocketAddress> listen() {
        Options http = only("http", root, "").section("http");
        return http.text("listen").map(text -> {
            Matcher parts = ADDRESS.matcher(text);
            if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65_535) {
                throw http.invalid("listen", "must be a host and a port, such as 127.0.0.1:9187 or 0.0.0.0:9187");
            }
            InetSocketAddress address = new InetSocketAddress(
                    parts.group(parts.group(1) == null ? 2 : 1), Integer.parseInt(parts.group(3)));
            if (address.isUnresolved()) {
                throw http.invalid("listen", "has an unknown host; give an address of this machine, such as 127.0.0.1");
            }
            return address;
        });
    }

    /** {@code plugins}. */
    public Optional<String> plugins() {
        return only("plugins", root, "").text("plugins");
    }

    /** Finds Rowpost's own sinks, and those in the jars of {@code plugins}. */
    public ClassLoader sinkLoader() {
        Options top = only("plugins", root, "");
        return top.text("plugins")
                .map(folder -> Plugins.load(top, folder))
                .orElse(getClass().getClassLoader());
    }

    /** The keys of {@code queues}, in the file's order. */
    public List<String> queueNames() {
        return queues().keySet().stream().map(Object::toString).toList();
    }

    /** One queue's settings, with its {@code sink} section. */
    public Options queue(String name) {
        return new Options("queues", queueValues(name)).section(name);
    }

    /** The same as a tree under the queue's name, to compare with another reading's. Never print it. */
    public Map<String, Object> queueValues(String name) {
        if (!queues().containsKey(name)) {
            throw new ConfigurationException("the configuration has no queue " + name + "; add queues." + name
                    + (queues().isEmpty() ? "" : ", or name one of: " + String.join(", ", queueNames())));
        }
        return expand(name, queues(), "queues");
    }

    private Map<?, ?> queues() {
        return root.get("queues") instanceof Map<?, ?> queues ? queues : Map.of();
    }

    /** The mapping at this place, reduced to one key, with that key's variables replaced. */
    private Options only(String key, Map<?, ?> mapping, String place) {
        return new Options(place, expand(key, mapping, place));
    }

    private Map<String, Object> expand(String key, Map<?, ?> mapping, String place) {
        Object value = mapping.get(key);
        return variables.expand(place, value == null ? Map.of() : Map.of(key, value));
    }
}

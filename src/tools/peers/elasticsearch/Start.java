import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.node.InternalSettingsPreparer;
import org.elasticsearch.node.Node;
import org.elasticsearch.transport.Netty4Plugin;

/** Runs a node from a properties file, until standard input ends with the parent process. */
public final class Start extends Node {
    private Start(Settings settings) {
        super(
                InternalSettingsPreparer.prepareEnvironment(settings, Map.of(), null, () -> "node"),
                List.of(Netty4Plugin.class),
                true);
    }

    public static void main(String[] arguments) throws Exception {
        Properties file = new Properties();
        file.load(Files.newBufferedReader(Path.of(arguments[0])));
        Settings.Builder settings = Settings.builder();
        file.stringPropertyNames().forEach(name -> settings.put(name, file.getProperty(name)));
        new Start(settings.build()).start();
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }
}

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.utils.Time;

/** Runs a broker from a properties file, until standard input ends with the parent process. */
public final class Start {
    public static void main(String[] arguments) throws Exception {
        Properties settings = new Properties();
        settings.load(Files.newBufferedReader(Path.of(arguments[0])));
        // Kafka reads settings with this prefix from system properties.
        settings.stringPropertyNames().stream()
                .filter(name -> name.startsWith("org.apache.kafka."))
                .forEach(name -> System.setProperty(name, settings.getProperty(name)));
        String[] format = {"format", "--ignore-formatted", "-t", "cm93cG9zdC10ZXN0LXJ1bg", "-c", arguments[0]};
        StorageTool.execute(format, System.out);
        new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM).startup();
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }
}

package dev.rowpost.tools.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import dev.rowpost.tools.Child;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A real RabbitMQ node, with a port mapper of its own. It takes several seconds to start. To use another installation
 * than the machine's, set {@code ROWPOST_TEST_RABBITMQ_BIN} to a folder that has RabbitMQ's and Erlang's programs.
 */
public final class RabbitServer extends BrokerServer {
    /** The password of the user {@code rowpost}. */
    public static final String PASSWORD = "broker/pass@word";

    private static final String LOOPBACK =
            "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none";

    private static final Installed.Version OLDEST = new Installed.Version(3, 10);

    private static final Optional<Path> CHOSEN_BIN = Optional.ofNullable(System.getenv("ROWPOST_TEST_RABBITMQ_BIN"))
            .map(Path::of)
            .map(Path::toAbsolutePath);

    private final ChildProgram portMapper;

    /** Work on a channel. */
    @FunctionalInterface
    public interface Work<T> {
        T run(Channel channel) throws Exception;
    }

    /** Takes further lines of rabbitmq.conf. A setting of the management plugin turns that on. */
    public RabbitServer(String... settings) {
        this(Host.freePort(), Host.freePort(), "", String.join("\n", settings));
    }

    /** A node with one scheduler thread. Several wait for each other, and on a busy machine a start then takes minutes. */
    public static RabbitServer singleThreaded() {
        return new RabbitServer(Host.freePort(), Host.freePort(), " +S 1", "");
    }

    private RabbitServer(int port, int mapperPort, String erlangFlags, String settings) {
        super(
                port,
                new ChildProgram(
                        List.of("sh", "-c", ". ./environment; exec \"$0\"", program("rabbitmq-server")),
                        Map.of(
                                "environment",
                                environment(mapperPort, erlangFlags),
                                "rabbitmq.conf",
                                "listeners.tcp.1 = 127.0.0.1:" + port + "\ndefault_user = rowpost\ndefault_pass = "
                                        + PASSWORD + "\n" + settings + "\n",
                                "plugins",
                                settings.contains("management.") ? "[rabbitmq_management]." : "[].")));

        portMapper = new ChildProgram(
                List.of(program("epmd"), "-address", "127.0.0.1", "-port", String.valueOf(mapperPort)), Map.of());
        portMapper.start();
        start();
        requireVersion();
    }

    /** Asks the node, because {@code rabbitmqctl --version} would leave a port mapper running on the machine. */
    private void requireVersion() {
        String[] numbers;
        try {
            numbers = with(channel -> channel.getConnection()
                            .getServerProperties()
                            .get("version")
                            .toString())
                    .split("\\D", -1);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        if (!new Installed.Version(Integer.parseInt(numbers[0]), Integer.parseInt(numbers[1])).isAtLeast(OLDEST)) {
            close();
            throw Installed.missing("RabbitMQ " + OLDEST.major() + "." + OLDEST.minor() + " or later is not installed");
        }
    }

    /** A program that the chosen folder lacks fails the test, where one that the machine lacks skips it. */
    private static String program(String name) {
        return CHOSEN_BIN.map(bin -> bin.resolve(name).toString()).orElseGet(() -> Installed.require(name));
    }

    /** With RUNNING_UNDER_SYSTEMD the start script becomes the server, so that a signal reaches it. */
    private static String environment(int mapperPort, String erlangFlags) {
        return """
                export HOME="$PWD" RUNNING_UNDER_SYSTEMD=1 ERL_EPMD_ADDRESS=127.0.0.1 ERL_EPMD_PORT=%d RABBITMQ_DIST_PORT=%d
                export RABBITMQ_NODENAME=rowpost@localhost RABBITMQ_CONF_ENV_FILE="$PWD/none" RABBITMQ_LOGS=-
                export RABBITMQ_CONFIG_FILE="$PWD/rabbitmq.conf" RABBITMQ_ADVANCED_CONFIG_FILE="$PWD/none.config"
                export RABBITMQ_MNESIA_BASE="$PWD/data" RABBITMQ_LOG_BASE="$PWD" RABBITMQ_ENABLED_PLUGINS_FILE="$PWD/plugins"
                export RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS='%3$s' RABBITMQ_CTL_ERL_ARGS='%3$s'
                export PATH="%4$s$PATH"
                """.formatted(
                        mapperPort,
                        Host.freePort(),
                        LOOPBACK + erlangFlags,
                        CHOSEN_BIN.map(bin -> bin + ":").orElse(""));
    }

    @Override
    boolean isReady() throws Exception {
        return with(Channel::isOpen);
    }

    @Override
    public String url() {
        return "amqp://rowpost:" + URLEncoder.encode(PASSWORD, UTF_8) + "@127.0.0.1:" + port;
    }

    public <T> T with(Work<T> work) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(url());
        factory.setAutomaticRecoveryEnabled(false);
        try (Connection connection = factory.newConnection()) {
            return work.run(connection.createChannel());
        }
    }

    /** Makes a durable queue and a topic exchange, both of this name, and binds them by this pattern. */
    public void createQueue(String name, String pattern, Map<String, Object> arguments) throws Exception {
        with(channel -> {
            channel.exchangeDeclare(name, "topic", true);
            channel.queueDeclare(name, true, false, false, arguments);
            return channel.queueBind(name, name, pattern);
        });
    }

    /** Takes all messages out of the queue. */
    public List<GetResponse> take(String queue) throws Exception {
        return with(channel -> {
            List<GetResponse> messages = new ArrayList<>();
            for (GetResponse next = channel.basicGet(queue, true); next != null; next = channel.basicGet(queue, true)) {
                messages.add(next);
            }
            return messages;
        });
    }

    /** Runs rabbitmqctl on this node. */
    public void control(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                "sh",
                "-c",
                "cd \"$0\"; . ./environment; exec \"$@\"",
                host.home().toString(),
                program("rabbitmqctl")));
        command.addAll(List.of(arguments));
        new Child(command, host.home().resolve("control.log")).succeed();
    }

    @Override
    public void close() {
        super.close();
        portMapper.close();
    }
}

package dev.rowpost.tools.peers;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.utility.DockerImageName;

/** Runs an image by Testcontainers. Its ports are fixed, as Docker would map others after a restart. */
final class Container implements Host {
    private final GenericContainer<?> container;

    Container(String image, Map<String, String> environment, int... ports) {
        this(image, environment, Arrays.stream(ports).boxed().collect(Collectors.toMap(port -> port, port -> port)));
    }

    /** Takes the container's port for each port of this machine. */
    Container(String image, Map<String, String> environment, Map<Integer, Integer> ports) {
        container = new GenericContainer<>(DockerImageName.parse(image));
        container.withEnv(environment);
        List<String> bindings = ports.entrySet().stream()
                .map(port -> "127.0.0.1:" + port.getKey() + ":" + port.getValue())
                .toList();
        container.setPortBindings(bindings);
    }

    @Override
    public void start() {
        if (container.getContainerId() == null) {
            container.start();
        } else if (!isRunning()) {
            container
                    .getDockerClient()
                    .startContainerCmd(container.getContainerId())
                    .exec();
        }
    }

    @Override
    public void kill() {
        container
                .getDockerClient()
                .stopContainerCmd(container.getContainerId())
                .withTimeout(0)
                .exec();
    }

    @Override
    public void freeze(boolean frozen) {
        if (frozen) {
            container
                    .getDockerClient()
                    .pauseContainerCmd(container.getContainerId())
                    .exec();
        } else {
            container
                    .getDockerClient()
                    .unpauseContainerCmd(container.getContainerId())
                    .exec();
        }
    }

    @Override
    public boolean isRunning() {
        return container.isRunning();
    }

    @Override
    public String log() {
        return container.getLogs();
    }

    @Override
    public void close() {
        container.stop();
    }
}

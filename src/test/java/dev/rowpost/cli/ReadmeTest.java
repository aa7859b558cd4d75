package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.sink.Receiver;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.peers.SearchNode;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.support.JdbcTransactionManager;
import tools.jackson.databind.json.JsonMapper;

/** Runs each of the README's jobs from its own text, starting with a database that has no Rowpost. */
class ReadmeTest {
    private static final String START = "On your own database";

    /** Supplies what the outbox's example leaves to the reader. */
    private static final String APPLICATION = """
            import dev.rowpost.spring.*;
            import org.springframework.beans.factory.annotation.Autowired;
            import org.springframework.transaction.annotation.*;

            @EnableTransactionManagement(proxyTargetClass = true)
            @org.springframework.context.annotation.Import(Application.Checkout.class)
            public class Application implements Runnable {
                record Order(long id, java.math.BigDecimal total) {}
                record OrderPlaced(long orderId, java.math.BigDecimal total) {}
                interface Orders { void save(Order order); }
                interface Mailer { void send(String text); }

                static class Checkout {
                    @Autowired Outbox outbox;
                    @Autowired StringBuilder mails;
                    Orders orders = order -> {};
                    Mailer mailer = text -> mails.append(text);
                    %s
                }

                @Autowired Checkout checkout;
                @Autowired RowpostTester tester;

                public void run() {
                    checkout.place(new Order(1, new java.math.BigDecimal("12.50")));
                    tester.drain();
                }
            }""";

    @AutoClose
    private final TestDatabase db = TestDatabase.empty().run("""
            CREATE TABLE products (id serial PRIMARY KEY, name text);
            CREATE TABLE reviews (id serial PRIMARY KEY, product_id int REFERENCES products, stars int);
            CREATE TABLE orders (id serial PRIMARY KEY, store_id int, status text);
            INSERT INTO products (name) VALUES ('lamp'), ('pan');
            INSERT INTO orders (store_id, status) VALUES (3, 'paid')""");

    private final Map<String, String> environment = new HashMap<>(Map.of("ROWPOST_URL", db.url()));

    @TempDir
    private Path folder;

    @Test
    void aSearchIndexFollowsItsView() throws IOException {
        SearchNode node = SearchNode.shared();
        environment.put("SEARCH_URL", node.url());
        follow("Keep a search index current");
        db.closeLater(() -> node.call("DELETE", "/product_doc", ""));
        assertThat(node.count("product_doc", "{\"match_all\": {}}")).isEqualTo(2);

        db.run("INSERT INTO reviews (product_id, stars) VALUES (1, 4), (1, 5)");
        runWorker();

        assertThat(node.call("GET", "/product_doc/_doc/1", "")
                        .at("/_source/rating")
                        .doubleValue())
                .isEqualTo(4.5);
    }

    @Test
    void aDatabaseIsCopiedAndCutOver() throws IOException {
        TestDatabase copy = db.closeLater(TestDatabase.empty());
        environment.put("REPLICA_URL", copy.url());
        follow("Copy or move a database");

        runCommands(blocks("Copy or move a database", "sh").get(0));

        assertThat(copy.lines("SELECT name FROM products ORDER BY id")).containsExactly("lamp", "pan");
        assertThat(copy.lines("TABLE orders")).containsExactly("1|3|paid");
    }

    @Test
    void aPartnerHearsOnceOfAShippedOrder() throws IOException {
        Receiver receiver = db.closeLater(Receiver.start());
        environment.putAll(Map.of("PARTNER_URL", receiver.url(), "HOOK_SECRET", "c2VjcmV0"));
        follow("Feed a partner");

        db.run("UPDATE orders SET status = 'shipped'; UPDATE orders SET store_id = 4; DELETE FROM orders");
        runWorker();

        assertThat(receiver.requests()).singleElement().satisfies(request -> {
            assertThat(request.target()).isEqualTo("/stores/3");
            assertThat(request.body()).isEqualTo("{\"type\":\"order.shipped\",\"order\":1}");
            assertThat(request.headers().getFirst("webhook-signature")).startsWith("v1,");
        });
    }

    @Test
    void aSpringListenerGetsWhatTheOutboxEmits() throws Exception {
        install("Publish from an outbox");
        Path source = Files.writeString(
                folder.resolve("Application.java"),
                APPLICATION.formatted(blocks("Publish from an outbox", "java").get(0)));
        String classpath = System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classpath, source.toString()))
                .isZero();
        StringBuilder mails = new StringBuilder();

        try (URLClassLoader loader = new URLClassLoader(
                        new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
                AnnotationConfigApplicationContext app = new AnnotationConfigApplicationContext()) {
            Class<? extends Runnable> application =
                    loader.loadClass("Application").asSubclass(Runnable.class);
            app.setClassLoader(loader);
            app.register(application, Class.forName("dev.rowpost.spring.RowpostAutoConfiguration"));
            app.registerBean(DataSource.class, () -> db.dataSource());
            app.registerBean(
                    JdbcTransactionManager.class, () -> new JdbcTransactionManager(app.getBean(DataSource.class)));
            app.registerBean(JsonMapper.class, () -> new JsonMapper());
            app.registerBean(StringBuilder.class, () -> mails);
            app.refresh();
            app.getBean(application).run();
        }

        assertThat(mails).hasToString("Order 1 comes to 12.50");
    }

    private void follow(String job) throws IOException {
        Files.writeString(folder.resolve("rowpost.yaml"), blocks(job, "yaml").get(0));
        install(job);
        runWorker();
    }

    private void install(String job) throws IOException {
        runCommands(blocks(START, "sh").get(0));
        db.run(blocks(job, "sql").get(0));
    }

    private void runWorker() throws IOException {
        runCommands(blocks(START, "sh").get(1));
    }

    /** Each command must succeed. The test has its own value for what the block exports. */
    private void runCommands(String block) {
        Path config = folder.resolve("rowpost.yaml");
        for (String line : block.lines()
                .filter(each -> !each.startsWith("export ROWPOST_URL="))
                .toList()) {
            assertThat(line).startsWith("./rowpost ");
            List<String> words =
                    new ArrayList<>(List.of(line.replaceFirst(" *#.*", "").split(" ", -1)));
            if (Files.exists(config)) {
                words.addAll(List.of("--config", config.toString()));
            }
            Cli.run(environment, words.stream().skip(1).toArray(String[]::new)).succeeded();
        }
    }

    private static List<String> blocks(String heading, String language) throws IOException {
        String section =
                ManualTest.find("README.md", "(?s)# " + heading + "\n(.*?)\n##").get(0);
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(section)
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}

package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.peers.SearchNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the README's examples from their own text, starting with a database that has no Rowpost. */
class ReadmeTest {
    private static final String START = "On your own database";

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
        follow("Copy a database");

        runCommands(blocks("Copy a database", "sh").get(0));

        assertThat(copy.lines("SELECT name FROM products ORDER BY id")).containsExactly("lamp", "pan");
        assertThat(copy.lines("TABLE orders")).containsExactly("1|3|paid");
    }

    private void follow(String job) throws IOException {
        Files.writeString(folder.resolve("rowpost.yaml"), blocks(job, "yaml").get(0));
        runCommands(blocks(START, "sh").get(0));
        db.run(blocks(job, "sql").get(0));
        runWorker();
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

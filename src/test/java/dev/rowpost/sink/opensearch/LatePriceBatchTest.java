package dev.rowpost.sink.opensearch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LatePriceBatchTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    private final SearchFixture index = db.closeLater(new SearchFixture());

    @Test
    void aSearchFindsEveryPriceOfABatchThatCommitsAfterLaterEditsWereIndexed() {
        db.run("""
                CREATE TABLE products (id integer PRIMARY KEY, price numeric(8, 2) NOT NULL);
                SELECT rowpost.create_queue('search', keep_processed => '0');
                SELECT rowpost.capture('search', 'products');
                INSERT INTO products SELECT generate_series(1, 50300), 10""");
        index.create("{\"mappings\":{\"properties\":{\"price\":{\"type\":\"double\"}}}}");
        SteppedWorker worker = Workers.open(db, "search", index.sink(Map.of()));
        worker.drain();

        Session batch = db.session()
                .run("BEGIN")
                .run("UPDATE products SET price = 12.50 WHERE id <= 50100")
                .run("DELETE FROM products WHERE id BETWEEN 50001 AND 50100");
        db.run("UPDATE products SET price = 99 WHERE id > 50100; DELETE FROM products WHERE id > 50200");
        worker.drain();
        assertThat(priced("99")).isEqualTo(100);
        assertThat(priced("10")).isEqualTo(50_100);

        batch.run("COMMIT");
        worker.drain();

        assertThat(priced("12.5")).isEqualTo(50_000);
        assertThat(priced("99")).isEqualTo(100);
        assertThat(index.node.count(index.name, "{\"match_all\":{}}")).isEqualTo(50_100);
        assertThat(index.node.count(index.name, "{\"range\":{\"id\":{\"gt\":50000}}}"))
                .isEqualTo(100);
    }

    private long priced(String price) {
        return index.node.count(index.name, "{\"term\":{\"price\":" + price + "}}");
    }
}

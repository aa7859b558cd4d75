package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import java.util.List;

/**
 * Small transactions on three tables with foreign keys. Each moves an order to another customer, and updates the order's
 * two lines and that customer. No row changes twice, so a sink gains nothing by writing only a key's last event.
 */
record OrderUpdates(int transactions) implements Workload {
    private static final int ROWS_A_TRANSACTION = 4;

    private static final String TABLES = """
            CREATE TABLE customers (id bigint PRIMARY KEY, spent numeric(10, 2) NOT NULL, note text NOT NULL);
            CREATE TABLE orders (id bigint PRIMARY KEY, customer_id bigint NOT NULL, status text NOT NULL, note text NOT NULL);
            CREATE TABLE order_lines (id bigint PRIMARY KEY, order_id bigint NOT NULL, quantity integer NOT NULL, note text NOT NULL);
            INSERT INTO customers SELECT id, 0, encode(sha512(int8send(id)), 'hex') FROM generate_series(1, %d::bigint) id;
            INSERT INTO orders SELECT id, id, 'open', note FROM customers;
            INSERT INTO order_lines SELECT 2 * id - n, id, 1, note FROM orders, generate_series(0, 1) n ORDER BY 1;
            ALTER TABLE orders ADD FOREIGN KEY (customer_id) REFERENCES customers;
            ALTER TABLE order_lines ADD FOREIGN KEY (order_id) REFERENCES orders;
            CREATE INDEX ON orders (customer_id);
            CREATE INDEX ON order_lines (order_id)""";

    /** The orders come in a scattered order that is the same each time, and the highest id comes last. */
    private static final String WRITES = """
            DO $$
            DECLARE
                total CONSTANT bigint := %d;
                n bigint;
            BEGIN
                FOR n IN SELECT id FROM generate_series(1, total) id ORDER BY id = total, md5(id::text) LOOP
                    UPDATE orders SET status = 'paid', customer_id = n %% total + 1 WHERE id = n;
                    UPDATE order_lines SET quantity = 2 WHERE order_id = n;
                    UPDATE customers SET spent = spent + 19.90 WHERE id = n %% total + 1;
                    COMMIT;
                END LOOP;
            END $$""";

    @Override
    public String describe() {
        return Rows.count(transactions) + " transactions of " + ROWS_A_TRANSACTION + " updates with foreign keys";
    }

    @Override
    public List<String> tables() {
        return List.of("customers", "orders", "order_lines");
    }

    @Override
    public int events() {
        return transactions * ROWS_A_TRANSACTION;
    }

    @Override
    public Database create(Database database) {
        return database.run(TABLES.formatted(transactions)).run("VACUUM ANALYZE customers, orders, order_lines");
    }

    @Override
    public void write(Database source) {
        try (Session session = source.session()) {
            // Writing the backlog isn't timed, so it needn't wait for the disk.
            session.run("SET synchronous_commit = off").run(WRITES.formatted(transactions));
        }
    }

    @Override
    public boolean hasLastTransaction(Session copy) {
        return copy.text("SELECT status FROM orders WHERE id = ?", transactions).equals("paid");
    }
}

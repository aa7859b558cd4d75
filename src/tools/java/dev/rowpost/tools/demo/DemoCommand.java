package dev.rowpost.tools.demo;

import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ./rowpost demo}. */
@Command(name = "demo", description = "Shows a timestamp job losing rows that Rowpost delivers.")
public final class DemoCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--keep", description = "Leave PostgreSQL and the worker running, until Ctrl-C.")
    boolean keep;

    @Override
    public Integer call() throws InterruptedException {
        PrintWriter out = spec.commandLine().getOut();
        try (Scratch scratch = new Scratch()) {
            Shop shop = scratch.closeLater(new Shop(new Server(scratch, Server.embedded())));
            tell(shop, out);
            if (keep) {
                out.printf("""

                        PostgreSQL and the worker run until Ctrl-C. The timestamp job has stopped.
                          psql %s
                            UPDATE products SET price = 1 WHERE id = 1;
                            SELECT * FROM rowpost_copy WHERE id = 1;
                            SELECT id, status, op, before, after FROM rowpost.events ORDER BY id DESC LIMIT 3;
                            INSERT INTO reviews VALUES (1, 5);
                            SELECT * FROM search_copy WHERE id = 1;
                            SELECT * FROM rowpost.queues;
                        """, shop.url());
                Thread.currentThread().join();
            }
            out.println(
                    "\nMore: ./rowpost lab runs other ways of syncing; ./rowpost demo --keep lets you try some SQL.");
            return shop.compare("rowpost_copy").wrong() == 0 ? 0 : 1;
        }
    }

    private static void tell(Shop shop, PrintWriter out) {
        out.printf("""
                A shop has %d products in PostgreSQL, and two copies of them. One is kept by a job that
                reads WHERE updated_at > :last. The other is kept by a Rowpost worker.

                """, shop.count("products"));
        step(out, "Both copies are loaded.", shop.sync());
        long repriced = shop.beginPriceBatch();
        step(out, "A batch raises " + repriced + " prices, and doesn't commit yet.", shop.sync());
        shop.editProduct();
        step(out, "Someone renames a product, and commits.", shop.sync());
        shop.commitPriceBatch();
        step(out, "The batch commits. Its stamps are older than :last.", shop.sync());
        shop.deleteProduct();
        step(out, "A product is deleted, which leaves no stamp.", shop.sync());

        out.printf("%n%-22s %10s %8s %8s %8s%n", "", "rows wrong", "stale", "extra", "missing");
        score(out, "updated_at > :last", shop.compare("job_copy"));
        score(out, "Rowpost", shop.compare("rowpost_copy"));
        out.println("""

                A timestamp is drawn before COMMIT, so a job can pass rows that it can't see yet, and it never
                looks back. Rowpost queues each change in the writer's transaction, and keeps no :last.""");
        out.printf(
                "%nIt also keeps a copy of a view that joins reviews. Two new reviews rebuild one document:%n  %s%n",
                shop.reviewProduct());
        out.printf("%nA migration fires no trigger: ALTER TABLE products ADD currency text DEFAULT 'EUR'%n");
        out.printf(
                "  The copy follows by itself: %d of %d rows have the new value.%n",
                shop.addCurrency(), shop.count("products"));
    }

    private static void step(PrintWriter out, String story, Shop.Progress progress) {
        out.printf("  %-54s job read %4d   Rowpost sent %4d%n", story, progress.jobRead(), progress.rowpostSent());
    }

    private static void score(PrintWriter out, String name, Shop.Difference difference) {
        out.printf(
                "  %-20s %10d %8d %8d %8d%n",
                name, difference.wrong(), difference.stale(), difference.extra(), difference.missing());
    }
}

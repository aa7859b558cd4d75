package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import java.util.List;

/** Some tables and the changes to them that make a backlog. Equal workloads write the same changes, for every contestant. */
interface Workload {
    /** Such as "1,000 rows of 200 bytes". */
    String describe();

    List<String> tables();

    /** How many changes of a row {@link #write} makes. */
    int events();

    /** Creates the tables with the rows that precede the changes, in a source or in a copy. */
    Database create(Database database);

    void write(Database source);

    /** Whether a copy has the transaction that committed last. It costs one lookup in an index. */
    boolean hasLastTransaction(Session copy);
}

/**
 * What every user of a PostgreSQL connection needs: URLs, the pool, quoting, catalog look-ups and the meaning of
 * errors. It knows none of Rowpost's tables, and sets no session state, so it works through PgBouncer.
 *
 * <p>To see how a connection is made, read {@code PostgresUrl}, {@code ConnectionSettings} with its table in
 * {@code Keyword}, {@code HostListDataSource} and {@code ConnectionPool}. Connections to a copy come from a
 * {@code TargetServer}. For SQL on users' tables, read {@code SqlSession}, {@code CatalogTable} and {@code TextRows}.
 */
@NullMarked
package dev.rowpost.postgres;

import org.jspecify.annotations.NullMarked;

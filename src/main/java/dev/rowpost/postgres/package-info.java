/**
 * What every user of a PostgreSQL connection needs: URLs, pools, quoting, catalog look-ups and the meaning of errors. It knows none of
 * Rowpost's tables and sets no session state. Only {@code Pools} touches HikariCP, which is optional.
 */
@NullMarked
package dev.rowpost.postgres;

import org.jspecify.annotations.NullMarked;

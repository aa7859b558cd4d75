-- Version 2 changes only functions. Workers that were built for version 1 can still use it, so oldest_worker stays 1.
UPDATE rowpost._installation SET version = 2;

-- Private functions of version 1 that were removed, or now have other parameters.
DROP FUNCTION IF EXISTS rowpost._insert_sql(rowpost._queue, integer, text);
DROP FUNCTION IF EXISTS rowpost._release(integer, bigint[]), rowpost._discard_even_if_released;
DROP FUNCTION IF EXISTS rowpost._check_held CASCADE; -- with its trigger

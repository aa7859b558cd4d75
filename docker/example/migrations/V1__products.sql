-- Stands in for a table that your application already has.
CREATE TABLE products (
    id    bigint PRIMARY KEY,
    name  text NOT NULL,
    price numeric(10, 2) NOT NULL,
    cost  numeric(10, 2) NOT NULL
);
INSERT INTO products SELECT n, 'Product ' || n, 10 + n % 90, 5 + n % 40 FROM generate_series(1, 1000) n;

-- Stands in for tables that your application already has.
CREATE TABLE brands (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE products (
    id       bigint PRIMARY KEY,
    brand_id integer NOT NULL REFERENCES brands,
    name     text NOT NULL,
    price    numeric(10, 2) NOT NULL,
    cost     numeric(10, 2) NOT NULL
);
CREATE INDEX ON products (brand_id);
INSERT INTO brands SELECT n, 'Brand ' || n FROM generate_series(1, 10) n;
INSERT INTO products SELECT n, 1 + (n - 1) % 10, 'Product ' || n, 10 + n % 90, 5 + n % 40 FROM generate_series(1, 1000) n;

CREATE TABLE orders (id bigint PRIMARY KEY, total numeric NOT NULL);
CREATE TABLE accounts (name text PRIMARY KEY, balance numeric NOT NULL DEFAULT 0 CHECK (balance >= 0));
CREATE TABLE payments (id bigint PRIMARY KEY, account_name text NOT NULL, amount numeric NOT NULL);
CREATE TABLE ledger_entry (id uuid PRIMARY KEY, payment_id bigint NOT NULL, amount numeric NOT NULL CHECK (amount <> 0));

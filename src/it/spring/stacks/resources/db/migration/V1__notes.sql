CREATE TABLE made_by_flyway (id integer);

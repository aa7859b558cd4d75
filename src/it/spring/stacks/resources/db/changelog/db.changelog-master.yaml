databaseChangeLog:
  - changeSet:
      id: 1
      author: shop
      changes:
        - sql: {sql: CREATE TABLE made_by_liquibase (id integer)}

--liquibase formatted sql
--changeset shop:1
CREATE TABLE copies (text text);
SELECT rowpost.create_queue('notes');

CREATE OR REPLACE VIEW rowpost.problems AS
SELECT severity, queue, problem, fix, CASE WHEN starts_with(fix, 'rowpost ') THEN 'shell' WHEN fix ~ ';(\s*--.*)?$' THEN 'sql' END AS fix_kind
FROM rowpost._problems();

COMMENT ON VIEW rowpost.problems IS 'What is wrong now, and the statement or command that fixes it. It shows no row data.';

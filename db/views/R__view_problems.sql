CREATE OR REPLACE VIEW rowpost.problems AS
SELECT severity, queue, problem, fix, CASE WHEN starts_with(fix, 'rowpost ') THEN 'shell' WHEN fix ~ ';(\s*--.*)?$' THEN 'sql' END AS fix_kind,
    next_step, alternative
FROM rowpost._list_problems();

COMMENT ON VIEW rowpost.problems IS
    'What is wrong now. Run fix first, and next_step once the cause is mended. alternative gives up instead. It shows no row data.';

-- The view of versions 1 and 2 used this function. Dropping it any earlier would drop the view too.
DROP FUNCTION IF EXISTS rowpost._problems();

-- A product's document has its brand's name, and not its cost.
CREATE VIEW product_doc AS SELECT p.id, p.name, p.price, b.name AS brand FROM products p JOIN brands b ON b.id = p.brand_id;

SELECT rowpost.create_queue('search');
SELECT rowpost.capture_view('search', 'product_doc', key => '{id}');
SELECT rowpost.backfill('search');

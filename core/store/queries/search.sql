-- name: SearchDefinitions :one
-- Text outside ASCII also finds any spelling in a name or title. The keys come as a JSON array.
SELECT CAST(json_group_array(found) AS TEXT) FROM (
  SELECT task AS found FROM definitions WHERE instr(search, @text)
  UNION ALL
  SELECT "key" FROM tasks WHERE CAST(@any_spelling AS BOOLEAN) AND (instr(folded, fold(CAST(@text AS TEXT))) OR instr(fold(title), fold(@text))));

-- name: SearchNames :one
-- It is SearchDefinitions for names and titles alone.
SELECT CAST(json_group_array("key") AS TEXT) FROM tasks
WHERE like(@pattern, name, '\') OR like(@pattern, title, '\')
  OR CAST(@any_spelling AS BOOLEAN) AND (instr(folded, fold(CAST(@text AS TEXT))) OR instr(fold(title), fold(@text)));

-- name: SearchItems :one
-- It is SearchNames for the titles of items, and gives the ids of their runs.
SELECT CAST(json_group_array(id) AS TEXT) FROM runs INDEXED BY runs_item_titles
WHERE item_title != '' AND (like(@pattern, item_title, '\') OR CAST(@any_spelling AS BOOLEAN) AND instr(fold(item_title), fold(CAST(@text AS TEXT))));

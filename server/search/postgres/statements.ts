// Each step is one statement, so that a frozen process holds no lock.

export const CREATE = `
  INSERT INTO search_collections AS present (uid) VALUES ($1)
  ON CONFLICT (uid) DO UPDATE SET dropped = present.dropped RETURNING dropped`;

export const EXISTS = `SELECT FROM search_collections WHERE uid = $1 AND NOT dropped`;

/** It waits for the writes that are under way, as they share the row's lock. */
export const BEGIN_DROP = `UPDATE search_collections SET dropped = true WHERE uid = $1`;

export const PURGE = `
  WITH deleted AS (
    DELETE FROM search_documents WHERE index = $1 AND id = ANY(ARRAY(
      SELECT id FROM search_documents
      WHERE index = $1 AND id >= $2 AND NOT EXISTS (${EXISTS})
      ORDER BY id LIMIT 5000 FOR UPDATE))
    RETURNING id)
  SELECT max(id) AS last FROM deleted`;

export const END_DROP = `DELETE FROM search_collections WHERE uid = $1 AND dropped`;

/** Gives a row if the index exists. Rows are locked in the order of ids, so writers cannot deadlock. */
export const WRITE = `
  WITH live AS (SELECT uid FROM search_collections WHERE uid = $1 AND NOT dropped FOR SHARE),
  written AS (
    INSERT INTO search_documents AS held (index, id, version, document, terms, "deletedAt")
    SELECT uid, id, version, document, terms::tsvector, CASE WHEN document IS NULL THEN now() END
    FROM live, unnest($2::text[], $3::bigint[], $4::text[], $5::text[])
      AS change (id, version, document, terms)
    ORDER BY id COLLATE "C"
    ON CONFLICT (index, id) DO UPDATE
    SET version = excluded.version, document = excluded.document, terms = excluded.terms,
        "deletedAt" = excluded."deletedAt"
    WHERE held.version < excluded.version)
  SELECT FROM live`;

export const FORGET_DELETIONS = `
  DELETE FROM search_documents WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM search_documents
    WHERE "deletedAt" < now() - $1 * interval '1 millisecond'
    ORDER BY "deletedAt" LIMIT $2 FOR UPDATE SKIP LOCKED))`;

export const SCAN = `
  SELECT id FROM search_documents
  WHERE index = $1 AND document IS NOT NULL AND ($2::text IS NULL OR id > $2)
  ORDER BY id LIMIT $3`;

export const FILTER = `
  SELECT id FROM search_documents
  WHERE index = $1 AND terms @@ $4::tsquery AND ($2::text IS NULL OR id > $2)
  ORDER BY id LIMIT $3`;

/** It ranks every match for each page, so a word that most documents have is slow on a large index. */
export const RANK = `
  SELECT id, rank FROM (
    SELECT id, ts_rank(terms, $5::tsquery, 1)::float8 AS rank FROM search_documents
    WHERE index = $1 AND terms @@ $4::tsquery) AS hit
  WHERE $2::text IS NULL OR rank < $6 OR (rank = $6 AND id > $2)
  ORDER BY rank DESC, id LIMIT $3`;

export const GET = `
  SELECT (SELECT document FROM search_documents WHERE index = $1 AND id = asked.id) AS document
  FROM unnest($2::text[]) WITH ORDINALITY AS asked (id, place) ORDER BY place`;

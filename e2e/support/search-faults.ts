import type { TestDatabase } from './database.ts';

/** Makes PostgreSQL refuse the documents that hold "poison", until what it gives is called. */
export async function refusePoison(database: TestDatabase) {
  await database.query(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN RAISE invalid_parameter_value USING message = 'no <b>poison</b> here'; END $$`);
  await database.query(`CREATE TRIGGER refuse BEFORE INSERT ON search_documents
    FOR EACH ROW WHEN (NEW.document LIKE '%poison%') EXECUTE FUNCTION refuse()`);
  return () => database.query('DROP FUNCTION refuse CASCADE');
}

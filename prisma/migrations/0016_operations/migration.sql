CREATE TABLE "operations" (
    "id" UUID NOT NULL,
    "cluster" TEXT NOT NULL,
    "graph" UUID NOT NULL,
    "space" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "askedAt" TIMESTAMPTZ(3) NOT NULL,
    "call" JSONB,
    "change" JSON,
    "attempt" INTEGER NOT NULL,
    "begun" BOOLEAN NOT NULL,
    "error" TEXT,
    "status" JSONB NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "revision" BIGINT NOT NULL,

    CONSTRAINT "operations_pkey" PRIMARY KEY ("id")
);

-- Open work loses its attempt, and waits until that attempt's calls can no longer arrive. Whatever a
-- gateway was doing is checked by an agent.
INSERT INTO "operations"
SELECT (work->>'id')::uuid, cluster, uid, space, name,
    replace(work->>'kind', 'prepare', 'create'),
    coalesce((SELECT actor FROM events WHERE revision = (work->>'revision')::bigint), 'coordinator'),
    (work->>'since')::timestamptz,
    CASE WHEN (work->>'native')::boolean THEN jsonb_build_object(
        'gateway', coalesce(work#>>'{turn,gateway}', 'gateway'),
        'result', CASE WHEN coalesce(work#>>'{turn,gateway}', work->>'error') IS NULL THEN 'applied' ELSE 'unknown' END) END,
    CASE WHEN json_typeof(work->'schema') = 'object' THEN
        json_build_object('patch', '{}'::json, 'basedOn', NULL, 'schema', work->'schema') END,
    (work->>'attempt')::int,
    CASE WHEN work->>'kind' = 'prepare' THEN (work->>'owned')::boolean ELSE (work->>'attempt')::int > 0 END,
    work->>'error',
    jsonb_build_object('state', 'quarantined', 'until', to_char(greatest(
        (work->>'notBefore')::timestamptz,
        now() + CASE
            WHEN coalesce(work->>'startedAt', work#>>'{turn,gateway}') IS NULL THEN interval '0'
            WHEN EXISTS (SELECT FROM replicas WHERE replicas.cluster = graphs.cluster
                AND (capabilities->>'fencedDeletes')::boolean) THEN interval '0'
            WHEN work->>'kind' IN ('drop', 'rollback') THEN interval '68 seconds'
            ELSE interval '8 seconds' END) AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')),
    now(), (work->>'revision')::bigint
FROM graphs WHERE json_typeof(work) = 'object';

-- A graph whose storage is deleted waits only for its replicas to let go.
INSERT INTO "operations"
SELECT gen_random_uuid(), cluster, uid, space, name, CASE WHEN error IS NULL THEN 'drop' ELSE 'rollback' END,
    'coordinator', now(), NULL, NULL, 1, true, NULL,
    '{"state": "confirming", "outcome": "done", "problem": null}', now(), (SELECT revision FROM head)
FROM graphs WHERE phase = 'releasing';

ALTER TABLE "graphs" DROP COLUMN "work",
    ADD COLUMN "generationRevision" BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN "searchAskedFor" JSONB NOT NULL DEFAULT '[]';

UPDATE graphs SET "generationRevision" = (SELECT revision FROM head) WHERE generation > 1;

UPDATE graphs SET "searchAskedFor" = asked.names
FROM (
    SELECT graph, jsonb_agg(DISTINCT index.key) AS names
    FROM events, jsonb_each(coalesce(events.value::jsonb #> '{work,schema,search}', '{}')) index
    WHERE type = 'graph.schemaChanging'
        AND index.value IS DISTINCT FROM events.value::jsonb #> ARRAY['schema', 'search', index.key]
    GROUP BY graph) asked
WHERE uid = asked.graph;

ALTER TABLE "replicas" ADD COLUMN "agentUrl" TEXT;

-- A coordinator that knows no operations must decide nothing more. It writes NULL into every column that
-- it does not know, and takes this error for a database that is away, so its callers go to another.
ALTER TABLE "events" ADD COLUMN "format" SMALLINT NOT NULL DEFAULT 2;

CREATE FUNCTION refuse_old_coordinator() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'A newer release has migrated the database. Upgrade this coordinator.' USING ERRCODE = '57P03';
END $$;

CREATE TRIGGER refuse_old_coordinator BEFORE INSERT ON "events"
    FOR EACH ROW WHEN (NEW.format IS NULL) EXECUTE FUNCTION refuse_old_coordinator();

import type { GraphName } from '../../../contract/names.ts';
import type { GraphSchema } from '../../../contract/schema/schema.ts';
import { EngineError } from '../../engine.ts';
import { concerning, isAbsent, succeeds } from '../client/failures.ts';
import { SCRIPTS } from '../scripts/scripts.ts';
import { fromNative } from './from-native.ts';

import { readSchema, schemaRoute } from './native-schema.ts';
import type { Kind } from './native-schema.ts';
import type { Server } from '../client/server.ts';
import { taskFinishes } from '../client/tasks.ts';
import { inStages, KIND_OF_SECTION, schemaWrites } from './to-native.ts';
import type { SchemaWrite } from './to-native.ts';

const WRITES_AT_ONCE = 4;
/** Only a property for the results of computations is made by a task. */
const TASK_WAIT_MS = 15_000;
const REMOVAL_WAIT_MS = 30_000;

/** Lets the writes in flight end before it fails, so that none lands after a rollback. */
async function inBatches<T>(items: T[], write: (item: T) => Promise<unknown>): Promise<void> {
  for (let from = 0; from < items.length; from += WRITES_AT_ONCE) {
    const outcomes = await Promise.allSettled(items.slice(from, from + WRITES_AT_ONCE).map(write));
    const failed = outcomes.find((outcome) => outcome.status === 'rejected');
    if (failed) throw failed.reason;
  }
}

export async function applySchema(
  server: Server,
  graph: GraphName,
  wanted: GraphSchema,
  signal: AbortSignal,
): Promise<void> {
  if (Object.values(wanted).every((section) => Object.keys(section).length === 0)) return;
  const send = async ({ section, action, body }: SchemaWrite): Promise<void> => {
    const kind = KIND_OF_SECTION[section];
    if (action === 'define') {
      await server.gremlin.run(SCRIPTS.defineIndex, { graph, bindings: { index: body } }, signal);
      return;
    }
    const answer = await (action === 'create'
      ? server.write('POST', schemaRoute(graph, kind), body, signal)
      : server.write(
          'PUT',
          `${schemaRoute(graph, kind, body.name)}?action=${action}`,
          body,
          signal,
        ));
    await taskFinishes(server, graph, answer, TASK_WAIT_MS, signal);
  };
  const current = fromNative(await readSchema(server, graph, signal));
  for (const stage of inStages(schemaWrites(current, wanted))) {
    await inBatches(stage, (write) =>
      concerning(`schema.${write.section}.${write.body.name}`, send(write)),
    );
  }
}

/** Only the master can delete an element, as that is a task. With a label go its data and indexes. */
export async function removeElement(
  master: Server,
  graph: GraphName,
  { kind, name, waitMs }: { kind: Kind; name: string; waitMs: number },
  signal: AbortSignal,
): Promise<void> {
  const remove = async (): Promise<void> => {
    const answer = await master.write('DELETE', schemaRoute(graph, kind, name), undefined, signal);
    if (!(await taskFinishes(master, graph, answer, waitMs, signal)))
      throw new EngineError('refused', `its task did not end within ${waitMs / 1000} s.`);
  };
  await concerning(`Deleting "${name}"`, succeeds(remove(), isAbsent));
}

/** Deletes the elements that `doomed` picks, each before those that it refers to. */
export async function purgeSchema(
  master: Server,
  graph: GraphName,
  signal: AbortSignal,
  {
    doomed = () => true,
    waitMs = REMOVAL_WAIT_MS,
  }: { doomed?: (kind: Kind, name: string) => boolean; waitMs?: number } = {},
): Promise<void> {
  const removeAll = (kind: Kind, elements: { name: string }[]): Promise<void> =>
    inBatches(
      elements.filter(({ name }) => doomed(kind, name)),
      ({ name }) => removeElement(master, graph, { kind, name, waitMs }, signal),
    );

  const { propertykeys, vertexlabels, edgelabels } = await readSchema(master, graph, signal);
  const parents = edgelabels.filter((label) => label.edgelabel_type === 'PARENT');
  await removeAll(
    'edgelabels',
    edgelabels.filter((label) => !parents.includes(label)),
  );
  await removeAll('edgelabels', parents);
  await removeAll('vertexlabels', vertexlabels);
  await removeAll('propertykeys', propertykeys);
}

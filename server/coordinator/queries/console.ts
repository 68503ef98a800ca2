import { stringify } from 'lossless-json';
import { badInput, isProblem } from '../../contract/api/problem.ts';
import { limits } from '../../contract/limits.ts';
import { asMessage } from '../../contract/names.ts';
import type { ConsoleResult } from '../../contract/queries/console.ts';
import { settingsInForce } from '../../contract/queries/guards.ts';
import type { RouteOutput, RouteRequest } from '../../contract/routes.ts';
import { engineNamed } from '../../engines/list.ts';
import { loadRole } from '../../engines/roles.ts';
import { mayWrite } from '../../gremlin/console-script.ts';
import { messageOf } from '../../runtime/errors.ts';
import { withDeadline } from '../../runtime/pause.ts';
import { decideIfWanted } from '../context.ts';
import type { Call } from '../context.ts';
import { requireGraph, requireManaged } from '../rules/lookup.ts';
import { atGateway, withCallersPass } from './as-client.ts';
import { pictureOf } from './picture.ts';

/** The engine has this long to say that its deadline has passed. */
const SLACK_MS = 3000;

export async function runQuery(
  { params, body }: RouteRequest<'runQuery'>,
  call: Call,
): Promise<RouteOutput<'runQuery'>> {
  const { language, text, credentials, everyReplica } = body;
  const writes = (language === 'gremlin' || language === 'cypher') && mayWrite(text);
  if (writes && everyReplica)
    throw badInput([
      {
        field: 'everyReplica',
        rule: 'is only for a query that reads, as each replica would write again',
      },
    ]);
  const { cluster, graph, replicas } = await decideIfWanted(call, params.cluster, (draft) => {
    if (writes) requireManaged(draft);
    return {
      cluster: draft.cluster,
      graph: requireGraph(draft.state, params),
      replicas: draft.state.replicaList(),
    };
  });
  const engine = engineNamed(cluster.engine);
  if (language !== 'neighbours' && !engine?.languages.includes(language))
    throw badInput([
      { field: 'language', rule: `must be one of ${engine?.languages.join(', ')} on this engine` },
    ]);
  const ask = await loadRole(cluster.engine, 'console');
  const deadlineMs = Math.min(
    settingsInForce(cluster, graph).deadlineMs ?? Infinity,
    limits.consoleMs,
  );

  async function run(
    replica: string | undefined,
    pass: string | undefined,
  ): Promise<ConsoleResult> {
    const began = performance.now();
    const answer = await withDeadline(deadlineMs + SLACK_MS, call.signal, (signal) =>
      atGateway(call, cluster.name, (gateway) =>
        ask({ language, text, credentials, gateway, graph, pass, replica, deadlineMs }, signal),
      ),
    ).then(
      (rows) => ({ ...rows, error: null }),
      (error: unknown) => {
        if (isProblem(error)) throw error;
        return { rows: [], more: false, replica, error: asMessage(messageOf(error)) };
      },
    );
    const rows = answer.rows.slice(0, limits.consoleRows);
    return {
      replica: answer.replica ?? replica ?? null,
      ms: Math.round(performance.now() - began),
      error: answer.error,
      rows: rows.map((row) => stringify(row) ?? 'null'),
      more: !!answer.more || answer.rows.length > rows.length,
      ...pictureOf(rows),
    };
  }

  const targets = everyReplica ? replicas.map(({ id }) => id) : [undefined];
  const runAll = (pass?: string): Promise<ConsoleResult[]> =>
    Promise.all(targets.map((replica) => run(replica, pass)));
  return {
    results: await (engine?.stock ? runAll() : withCallersPass(call, cluster.name, runAll)),
  };
}

import { DEFAULT_SPACE, graphName, newGraphName } from '../../contract/names.ts';
import type { Query } from '../../gremlin/aliases.ts';
import type { Script } from '../../gremlin/script.ts';
import type { Aim, Listed } from '../protocol.ts';

const FACTORY = String.raw`(?:org\.janusgraph\.core\.)?ConfiguredGraphFactory\s*\.\s*`;
const NAME = String.raw`\s*\(\s*(?:'(?<string>\d+)'|(?<binding>\w+))\s*\)`;
/** As a script's first statement, so that it is sure to be run. */
const CREATES = new RegExp(String.raw`^\s*(?:(?:\w+\s+)?\w+\s*=\s*)?${FACTORY}create${NAME}`);
const ONLY_DROPS = new RegExp(
  String.raw`^\s*${FACTORY}drop${NAME}[\s;]*(?:(?:return\s+)?(?:null|true|\d+|'\d+'|\[\s*\])[\s;]*)?$`,
);
const DROPS = /\bConfiguredGraphFactory\s*\.\s*drop\s*\(/;
const ALONE =
  'ConfiguredGraphFactory.drop can hang, and delete the indexes of other graphs, so Graphwarden drops the graph in its place. ' +
  'Send that call in a script of its own, with the name as a string or a binding. The script was not run.';

/** What a script's call of ConfiguredGraphFactory.create or .drop comes to. */
export function factoryCall(
  { code, strings }: Script,
  query: Query,
  listed: Listed,
): Pick<Aim, 'delegates' | 'refusal'> {
  if (!code.includes('ConfiguredGraphFactory')) return {};
  const nameIn = (call: RegExp): string | undefined => {
    const { string, binding = '' } = call.exec(code)?.groups ?? {};
    return string === undefined ? query.bindings.get(binding) : strings[Number(string)];
  };
  const script = query.script ?? '';
  // Its text is judged by the server's authorizer and sandbox, and nothing of it is run.
  const trial = `if (true) return null\n${script}`;
  const calling = (was: string, now: string): string | undefined => {
    const [before, after, ...more] = script.split(
      new RegExp(String.raw`(?<=ConfiguredGraphFactory\s{0,99}\.\s{0,99})${was}(?=\s*\()`),
    );
    return after === undefined || more.length > 0 ? undefined : before + now + after;
  };

  if (DROPS.test(code)) {
    const name = nameIn(ONLY_DROPS);
    // Of a graph that is gone it gives null, as a drop does.
    const then = calling('drop', 'getConfiguration');
    if (!name || !then || !graphName.safeParse(name).success) return { refusal: ALONE };
    return { delegates: { kind: 'drop', graph: { space: DEFAULT_SPACE, name }, trial, then } };
  }
  const graph = { space: DEFAULT_SPACE, name: nameIn(CREATES) ?? '' };
  const then = calling('create', 'open');
  if (!then || !newGraphName.safeParse(graph.name).success || listed(graph)) return {};
  return { delegates: { kind: 'create', graph, trial, then } };
}

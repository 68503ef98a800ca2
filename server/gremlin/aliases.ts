/** The parts of a request, over HTTP or WebSocket, that can name a graph. */
export interface Query {
  /** Undefined for bytecode. */
  script: string | undefined;
  language?: string | undefined;
  /** The shape of bytecode. */
  steps?: string | undefined;
  /** From the name that the request uses to the server's name for a graph or a traversal source. */
  aliases: ReadonlyMap<string, string>;
  /** Its parameters, which hide the server's own names. Only text has its value here. */
  bindings: ReadonlyMap<string, string | undefined>;
}

/** Whether an error's words are Gremlin Server's for an alias that it lacks. It runs nothing then. */
export function saysUnbound(message: string): boolean {
  return /^(Could not (rebind|alias) \[|The traversal source \[.*\] for alias \[)/s.test(message);
}

/** Those words, which differ by the way that the request came. Clients match on them. */
export function unboundWords(
  way: 'http' | 'eval' | 'bytecode',
  alias: string,
  target: string,
): string {
  if (way === 'bytecode') {
    return `The traversal source [${target}] for alias [${alias}] is not configured on the server.`;
  }
  const verb = way === 'http' ? 'rebind' : 'alias';
  return `Could not ${verb} [${alias}] to [${target}] as [${target}] not in the Graph or TraversalSource global bindings`;
}

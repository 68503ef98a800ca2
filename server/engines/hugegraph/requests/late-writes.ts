// A store that has waited 10 s for a partition reports success, whether the write was made or not:
// BatchGrpcClosure.waitFinish does not look at how its wait ended. Only the time taken shows it.
import { readScript } from '../../../gremlin/script.ts';

export const BELIEVED_MS = 9500;
const REASON = `its success took over ${BELIEVED_MS / 1000} s, after which a store reports writes that it has not made: send smaller ones`;

const WRITES = {
  // With one argument, `property` reads. Bytecode that could not be read to its end may write.
  gremlin:
    /\b(add(V|E|Vertex|Edge)|drop|remove(Vertex|Edge)?|variables|tx|commit)\b|\bproperty\s*\([^(),]*[(,]|…$/,
  cypher: /\b(create|merge|set|delete|remove)\b/i,
};

export function lateWrite(tookMs: number): string | undefined {
  return tookMs > BELIEVED_MS ? REASON : undefined;
}

/** A script that only reads may take any time. */
export function lateScript(
  language: keyof typeof WRITES,
  script: string,
  tookMs: number,
): string | undefined {
  const reason = lateWrite(tookMs);
  return reason && WRITES[language].test(readScript(script).code) ? reason : undefined;
}

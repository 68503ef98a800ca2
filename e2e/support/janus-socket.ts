import { onTestFinished } from 'vitest';
import { openSocket } from './gremlin-socket.ts';
import { credentials } from './janusgraph.ts';

/** A raw connection to a JanusGraph server or a gateway, which lasts as long as the test. */
export async function signedIn(url: string) {
  const raw = await openSocket(url);
  onTestFinished(() => raw.socket.terminate());
  const { id } = await raw.run('0');
  raw.heard.length = 0;
  const sasl = btoa(`\0${credentials.username}\0${credentials.password}`);
  await raw.answer(raw.send('authentication', { sasl }, id!));
  return raw;
}

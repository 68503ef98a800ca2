import { readFileSync } from 'node:fs';

export const read = (name: string): string =>
  readFileSync(new URL(`${name}.groovy`, import.meta.url), 'utf8');

/** Imports cannot stand inside the frame's closure. */
function framed(script: string): string {
  const imports = /^import .*\n/gm;
  const body = script.replace(imports, '');
  return (script.match(imports)?.join('') ?? '') + read('frame').replace('BODY', () => `\n${body}`);
}

const HELPERS = read('caches') + read('channels');

/** Each sees `graph`, if it is run on one, and may be repeated. */
export const SCRIPTS = {
  nothing: framed('true'),
  nameThread: framed('Thread.currentThread().getName()'),
  observe: framed(HELPERS + read('observe')),
  /** It observes too, which spares each create a call to every server. */
  tune: framed(`${HELPERS}def tune = { ->\n${read('tune')}}\ntune()\n${read('observe')}`),
  role: framed(read('role')),
  runTasks: framed(read('run-tasks')),
  tasksBlocked: framed(read('tasks-blocked')),
  forgetSchema: framed(read('caches') + read('forget-schema')),
  skipUsedIds: framed(read('skip-used-ids')),
  defineIndex: framed(read('define-index')),
  setIndexStatus: framed(read('set-index-status')),
  catchUp: framed(read('catch-up')),
  count: framed(read('count')),
  mark: framed(read('mark')),
  close: framed(read('close')),
  disown: framed(read('disown')),
  createdAt: framed(read('created-at')),
};

import { printable } from '../terminal.ts';
import { isHealthy } from './doctor.ts';
import type { DoctorReport } from './doctor.ts';
import type { DoctorFinding } from './findings.ts';

/** One deaf server can miss thousands of graphs. */
const SHOWN_OF_A_KIND = 10;

const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;

export function renderReport(report: DoctorReport): string[] {
  const { servers, graphs, unchecked, findings, listedBy, adoption } = report;
  const byAdvice = new Map<string, DoctorFinding[]>();
  for (const finding of findings)
    byAdvice.set(finding.advice, [...(byAdvice.get(finding.advice) ?? []), finding]);

  const lines = [...byAdvice].flatMap(([advice, alike]) => [
    ...alike
      .slice(0, SHOWN_OF_A_KIND)
      .flatMap(({ severity, summary, detail }) => [
        `${severity.toUpperCase().padEnd(10)}${summary}`,
        ...(detail ? [`          ${detail}`] : []),
      ]),
    ...(alike.length > SHOWN_OF_A_KIND
      ? [`          And ${alike.length - SHOWN_OF_A_KIND} more; --json has all.`]
      : []),
    `  To do:  ${advice}`,
    '',
  ]);
  for (const note of new Set(servers.flatMap(({ notes }) => notes))) {
    const ids = servers.filter(({ notes }) => notes.includes(note)).map(({ id }) => id);
    lines.push(`NOTE      ${ids.join(', ')}`, `          ${note}`, '');
  }
  if (adoption.length > 0) {
    const changes = adoption.map(
      ({ change, graphs }) => `  ${change} (${count(graphs.length, 'graph')})`,
    );
    lines.push(
      'Unless it only observes, Graphwarden will do this for a graph, and a detach undoes it:',
      ...changes,
      '',
    );
  }
  if (unchecked > 0)
    lines.push(`Time ran out before ${count(unchecked, 'graph')}. Give a longer --timeout.`);
  const verdict = isHealthy(report) ? 'Healthy' : count(findings.length, 'finding');
  lines.push(
    `${verdict}: ${count(graphs - unchecked, 'graph')} checked on ${count(servers.filter(({ version }) => version !== null).length, 'server')}.`,
  );
  if (listedBy)
    lines.push(`Nothing was written. To list the graphs, ${listedBy} opened any that it had not.`);
  return lines.map(printable);
}

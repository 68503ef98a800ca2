import type { Finding } from '../contract/finding.ts';

/** What all the checks found. One that failed must neither hide another's findings nor pass for good health. */
export async function findingsOf(checks: Promise<Finding[]>[]): Promise<Finding[]> {
  const outcomes = await Promise.allSettled(checks);
  const findings = outcomes.flatMap((one) => (one.status === 'fulfilled' ? one.value : []));
  const failed = outcomes.find((one) => one.status === 'rejected');
  if (failed && findings.length === 0) throw failed.reason;
  return findings;
}

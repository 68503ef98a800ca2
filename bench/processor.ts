import { readFileSync } from 'node:fs';

const TICK_MS = 10;

/** The fields of /proc/PID/stat that follow the program's name. */
const statOf = (pid: number) =>
  readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);

/** The processor time that a process and its children, ended ones too, have used. It includes the kernel's share. */
export function processorMs(pid: number): number {
  const own = statOf(pid)
    .slice(11, 15)
    .reduce((sum, ticks) => sum + ticks * TICK_MS, 0);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return children.map(Number).reduce((sum, child) => sum + unlessEnded(child), own);
}

function unlessEnded(pid: number): number {
  try {
    return processorMs(pid);
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code!)) return 0;
    throw error;
  }
}

/** Gives the function that says how much processor time each program has used since, for each of `count` things. */
export function meter(pids: Record<string, number>): (count: number) => string {
  const before = Object.entries(pids).map(([name, pid]) => ({ name, pid, ms: processorMs(pid) }));
  return (count) =>
    before
      .map(
        ({ name, pid, ms }) => `${name} ${((1000 * (processorMs(pid) - ms)) / count).toFixed(1)}`,
      )
      .join(', ');
}

/** Now, or at its peak. */
export function residentMb(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return (Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)![1]) * 1024) / 1e6;
}

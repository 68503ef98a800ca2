import { readFileSync } from 'node:fs';

const TICK_MS = 10;

/** The fields of /proc/PID/stat that follow the program's name. */
const statOf = (pid: number) =>
  readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);

export const parentOf = (pid: number): number => statOf(pid)[1];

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

/** Now, or at its peak. */
export function residentMb(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return (Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)![1]) * 1024) / 1e6;
}

// Java processes that outlive the launcher. Each has a folder of its own, with its pid and its output.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 250;

/** Pids are reused, so a process counts as ours only while its command line carries this. */
const tag = (dir) => `-Dgraphwarden.launched=${dir}/`;

/** The pid of the process that was started in `dir`, if it still runs. */
export function runningPid(dir) {
  const file = join(dir, 'pid');
  if (!existsSync(file)) return undefined;
  const pid = Number(readFileSync(file, 'utf8'));
  return Number.isInteger(pid) && pid > 1 && commandLine(pid).includes(tag(dir)) ? pid : undefined;
}

function commandLine(pid) {
  try {
    return process.platform === 'linux'
      ? readFileSync(`/proc/${pid}/cmdline`, 'utf8')
      : execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' });
  } catch {
    return '';
  }
}

export async function spawnJava(dir, java, args, account = {}) {
  const output = openSync(join(dir, 'out.log'), 'a');
  try {
    const child = spawn(java, [tag(dir), ...args], {
      cwd: dir,
      detached: true,
      stdio: ['ignore', output, output],
      ...account,
    });
    await once(child, 'spawn');
    writeFileSync(join(dir, 'pid'), String(child.pid));
    child.unref();
  } finally {
    closeSync(output);
  }
}

/** Sends SIGKILL, and returns once the process is gone and has let go of `ports`. */
export async function killProcess(dir, ports) {
  const pid = runningPid(dir);
  if (pid === undefined) return;
  process.kill(pid, 'SIGKILL');
  await until(
    `process ${pid} to end`,
    30_000,
    async () => !runningPid(dir) && !(await firstTaken(ports)),
  );
  rmSync(join(dir, 'pid'));
}

/** The first of `ports` on which something listens on loopback. */
export async function firstTaken(ports) {
  const taken = await Promise.all(ports.map(listening));
  return ports[taken.indexOf(true)];
}

function listening(port) {
  return new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1');
    socket.once('error', () => resolve(false));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

export async function until(what, timeoutMs, condition) {
  const deadline = Date.now() + timeoutMs;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s for ${what}.`);
    await sleep(POLL_MS);
  }
}

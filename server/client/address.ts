/** `path` on the coordinator at `base`, which may end in a slash. */
export function addressOf(base: string, path: string): string {
  return base.replace(/\/$/, '') + path;
}

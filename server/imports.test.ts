import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

test('no file of the server imports itself by way of others, not even for a type', () => {
  const circles: string[] = [];
  const done = new Set<string>();
  function follow(file: string, way: string[]) {
    if (way.includes(file)) circles.push([...way.slice(way.indexOf(file)), file].join(' > '));
    if (done.has(file) || file.includes('generated')) return;
    done.add(file);
    const text = readFileSync(join(import.meta.dirname, file), 'utf8');
    for (const [, path] of text.matchAll(/ from '(\.[^']*)';/g))
      follow(join(dirname(file), path), [...way, file]);
  }
  for (const file of readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' }))
    if (/(?<!\.test)\.ts$/.test(file)) follow(file, []);
  expect(done.size).toBeGreaterThan(300);
  expect(circles).toEqual([]);
});

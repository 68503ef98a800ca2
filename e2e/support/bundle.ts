import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import type { Plugin } from 'esbuild';
import { removeFolder, root, scratchFolder } from './scratch.ts';

/** Modules find migrations, scripts and pages from their own address, so each keeps the one that it has in dist/. */
const keepAddresses = (folder: string): Plugin => ({
  name: 'keep-addresses',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (!path.startsWith(join(root, 'dist'))) return;
      // But `up` is to find this program for its parts.
      const shown = path.endsWith('supervisor.js') ? join(folder, relative(root, path)) : path;
      const contents = readFileSync(path, 'utf8')
        .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(shown)))
        // The compiler hides the pattern by which the engines' roles are found.
        .replace(/__rewriteRelativeImportExtension\((`.*)\.ts`\)/, '$1.js`');
      return { contents };
    }),
});

/** A script can import nothing, so it requires Node's modules, and PGlite, which loads files of its own by path. */
const requireOutside: Plugin = {
  name: 'require-outside',
  setup({ onResolve, onLoad }) {
    const filter = new RegExp(`^(node:|@electric-sql/pglite|(${builtinModules.join('|')})$)`);
    onResolve({ filter }, ({ path, kind }) =>
      kind === 'require-call' ? { path, external: true } : { path, namespace: 'outside' },
    );
    onLoad({ filter: /./, namespace: 'outside' }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

/**
 * A run starts hundreds of processes, and Node spends much of each start on opening and compiling files. So tests
 * get the same code as one script, which launch.cjs compiles once. up.test.ts runs from dist/ itself, as users do.
 */
export default async function setup() {
  const folder = scratchFolder();
  await build({
    entryPoints: [join(root, 'bin/graphwarden.js')],
    outfile: join(folder, 'bundle.js'),
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: { js: "(async (require) => { 'use strict';" },
    footer: { js: '})' },
    plugins: [keepAddresses(folder), requireOutside],
  });
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  const program = join(folder, 'bin/graphwarden.js');
  cpSync(join(root, 'e2e/support/launch.cjs'), program);
  process.env.GRAPHWARDEN_TEST_PROGRAM = program;
  return () => removeFolder(folder);
}

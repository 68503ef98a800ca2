import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import type { Plugin } from 'esbuild';
import { removeFolder, root, scratchFolder } from './scratch.ts';

/** Modules find migrations, scripts and pages from their own address, so each keeps the one that it has in dist/. */
const keepAddresses: Plugin = {
  name: 'keep-addresses',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (!path.startsWith(join(root, 'dist'))) return;
      const address = JSON.stringify(pathToFileURL(path));
      const contents = readFileSync(path, 'utf8')
        .replaceAll('import.meta.url', address)
        // The compiler hides the pattern by which the engines' roles are found.
        .replace(/__rewriteRelativeImportExtension\((`.*)\.ts`\)/, '$1.js`');
      return { contents };
    }),
};

/**
 * A run starts hundreds of parts, and Node spends much of each start on finding and opening files. So `Part` and
 * `runCli` get the same code joined into a few. `up` and its parts run from dist/ itself, as they do for users.
 */
export default async function setup() {
  const folder = scratchFolder();
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  await build({
    entryPoints: [join(root, 'bin/graphwarden.js')],
    outdir: folder,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    // They load files of their own by path.
    external: ['@electric-sql/pglite'],
    // The CommonJS packages need `require` for Node's own modules.
    banner: {
      js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);",
    },
    plugins: [keepAddresses],
  });
  process.env.GRAPHWARDEN_TEST_PROGRAM = join(folder, 'graphwarden.mjs');
  return () => removeFolder(folder);
}

// Runs the bundle of bundle.ts. Each command's first process saves what V8 compiled for it, and the rest load that.
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');

// These processes are short-lived, and do not repay the optimizing compilers. The last flag is one that parts set
// themselves, and a cache holds only for the flags that it was saved under.
setFlagsFromString('--no-opt --liftoff-only --heap-growing-percent=50');

const filename = `${__dirname}/../bundle.js`;
const cache = `${filename}.${/^[a-z]*/.exec(process.argv[2])}${process.execArgv.length}`;
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });

function save() {
  writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
  renameSync(`${cache}.${process.pid}`, cache);
}
if (!cachedData) {
  setTimeout(save, 2000).unref();
  process.on('exit', () => existsSync(cache) || save());
}
script.runInThisContext()(require);

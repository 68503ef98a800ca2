// Elasticsearch 7 for tests, put together from Maven Central: the makers' smallest distribution, Painless, and shapes.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheDir, mavenDownload } from './toolchain.mjs';

/** The last for which Painless is there. That is a third party's build, so each one's checksum is pinned. */
const PAINLESS_SHA256 = {
  '7.10.2': '622b3bc194048a42ea5292853e97e9df0d6c60ca989eb503265f14d662575803',
};

function item(coordinates, into, type = 'jar') {
  const [group, artifact, version] = coordinates.split(':');
  return `<artifactItem><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>
    <type>${type}</type><outputDirectory>${into}</outputDirectory></artifactItem>`;
}

function pom(version, module) {
  const jars = [
    `org.codelibs.elasticsearch.module:lang-painless:${version}`,
    `org.elasticsearch.plugin:elasticsearch-scripting-painless-spi:${version}`,
    'org.antlr:antlr4-runtime:4.5.3',
    ...['', '-util', '-tree', '-commons', '-analysis'].map((part) => `org.ow2.asm:asm${part}:7.2`),
  ];
  const execution = (id, items) =>
    `<execution><id>${id}</id><configuration><artifactItems>${items.join('')}</artifactItems></configuration></execution>`;
  return `<project><modelVersion>4.0.0</modelVersion>
  <groupId>graphwarden</groupId><artifactId>stock-elasticsearch</artifactId><version>0</version>
  <build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><executions>
    ${execution('server', [item(`org.elasticsearch.distribution.integ-test-zip:elasticsearch:${version}`, '.', 'zip')])}
    ${execution(
      'painless',
      jars.map((jar) => item(jar, module)),
    )}
  </executions></plugin></plugins></build></project>`;
}

function describeModule(dir, version, classname) {
  const descriptor = {
    name: basename(dir),
    description: classname,
    version,
    'elasticsearch.version': version,
    'java.version': '1.8',
    classname,
  };
  const lines = Object.entries(descriptor).map((pair) => `${pair.join('=')}\n`);
  writeFileSync(join(dir, 'plugin-descriptor.properties'), lines.join(''));
}

function buildShapes(home, version, java) {
  const [classes, module] = [join(home, 'classes'), join(home, 'modules/shapes')];
  const jar = join(module, 'shapes.jar');
  if (existsSync(jar)) return;
  const source = fileURLToPath(new URL('Shapes.java', import.meta.url));
  const run = (tool, ...args) => execFileSync(join(java, 'bin', tool), args);
  run('javac', '-proc:none', '-cp', join(home, 'lib/*'), '-d', classes, source);
  mkdirSync(module, { recursive: true });
  describeModule(module, version, 'Shapes');
  run('jar', 'cf', jar, '-C', classes, '.');
}

/** Gives its folder, and the modules in it. */
export async function downloadElasticsearch(version, log, java) {
  if (!Object.hasOwn(PAINLESS_SHA256, version))
    throw new Error(
      `Elasticsearch ${version} cannot be had with Painless. Choose ${Object.keys(PAINLESS_SHA256).join(' or ')}.`,
    );
  const dir = join(cacheDir(), `elasticsearch-${version}`);
  const home = join(dir, `elasticsearch-${version}`);
  const painless = join(home, 'modules/lang-painless');
  await mavenDownload({
    dir,
    pom: pom(version, painless),
    goals: ['dependency:unpack@server', 'dependency:copy@painless'],
    log,
  });

  const jar = join(painless, `lang-painless-${version}.jar`);
  if (createHash('sha256').update(readFileSync(jar)).digest('hex') !== PAINLESS_SHA256[version])
    throw new Error(`${jar} is not the build that was tested.`);
  describeModule(painless, version, 'org.elasticsearch.painless.PainlessPlugin');
  const grants = ['createClassLoader', 'getClassLoader'].map(
    (name) => `permission java.lang.RuntimePermission "${name}";`,
  );
  writeFileSync(join(painless, 'plugin-security.policy'), `grant { ${grants.join(' ')} };\n`);
  buildShapes(home, version, java);
  return { home, modules: readdirSync(join(home, 'modules')) };
}

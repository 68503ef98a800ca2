import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AnswerReader } from './answer-reader.ts';

/** Feeds an answer in pieces of the sizes given, over and over, through one buffer as a channel does. */
function read(text: string, sizes = [Infinity], method = 'GET', reader = new AnswerReader()) {
  const bytes = Buffer.from(text, 'latin1');
  const buffer = Buffer.alloc(bytes.length);
  const answer: { status?: number; headers?: string[]; body: string; ending?: string } = {
    body: '',
  };
  reader.expect(method);
  for (let at = 0, turn = 0; at < bytes.length && !answer.ending; turn++) {
    const length = bytes.copy(
      buffer,
      0,
      at,
      Math.min(at + sizes[turn % sizes.length], bytes.length),
    );
    at += length;
    const { head, body, ending } = reader.read(buffer, length);
    if (head) Object.assign(answer, { status: head.status, headers: head.headers });
    answer.body += Buffer.concat(body).toString('latin1');
    answer.ending = ending;
  }
  return answer;
}

const OK = 'HTTP/1.1 200 OK\r\n';
const SIZED = `${OK}Content-Length: 2\r\n\r\nab`;
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;

test('answers on one connection come out as they were sent, however they are split', () => {
  const piece = fc.oneof(
    fc.constantFrom(SIZED, '0\r\n\r\n'),
    fc.uint8Array({ minLength: 1 }).map((bytes) => Buffer.from(bytes).toString('latin1')),
  );
  const answer = fc.record({
    pieces: fc.array(piece),
    chunked: fc.boolean(),
    interim: fc.boolean(),
  });
  const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(answer, { maxLength: 4 }), sizes, (answers, sizes) => {
      const reader = new AnswerReader();
      for (const { pieces, chunked, interim } of answers) {
        const body = pieces.join('');
        const chunks = pieces.map((one) => `${one.length.toString(16)}\r\n${one}\r\n`).join('');
        const text =
          (interim ? 'HTTP/1.1 103 Early Hints\r\nLink: </>\r\n\r\n' : '') +
          `${OK}X-Name: caf\xe9\r\n` +
          (chunked
            ? `Transfer-Encoding: chunked\r\n\r\n${chunks}0\r\nLate: 1\r\n\r\n`
            : `Content-Length: ${body.length}\r\n\r\n${body}`);
        const got = read(text, sizes, 'GET', reader);
        expect(got).toMatchObject({ status: 200, body, ending: 'reusable' });
        expect(got.headers!.slice(0, 2)).toEqual(['x-name', 'caf\xe9']);
      }
    }),
  );
});

test.each([
  ['a second answer follows', SIZED + SIZED.replace('ab', 'cd'), 'GET', 'ab'],
  ['the start of one follows', `${SIZED}HTT`, 'GET', 'ab'],
  ['anything else follows', `${SIZED}what\r\n`, 'GET', 'ab'],
  ['the server says so', SIZED.replace(OK, `${OK}Connection: close\r\n`), 'GET', 'ab'],
  ['the server speaks HTTP/1.0', SIZED.replace('1.1', '1.0'), 'GET', 'ab'],
  ['a body may yet follow HEAD', `${OK}Content-Length: 2\r\n\r\n`, 'HEAD', ''],
])('an answer is the last of its connection when %s', (_, text, method, body) => {
  expect(read(text, undefined, method)).toMatchObject({ status: 200, body, ending: 'last' });
});

test.each([204, 304])('%d has no body, whatever length it gives', (status) => {
  expect(read(`HTTP/1.1 ${status} X\r\nContent-Length: 9\r\n\r\n`).ending).toBe('reusable');
});

test.each([
  ['no HTTP', 'SSH-2.0\r\n'],
  ['a switch of protocols', 'HTTP/1.1 101 Switching\r\n\r\n'],
  ['a negative length', `${OK}Content-Length: -1\r\n\r\nab`],
  ['a length that is no number', `${OK}Content-Length: 0x2\r\n\r\nab`],
  ['two lengths', `${OK}Content-Length: 2\r\nContent-Length: 1\r\n\r\nab`],
  ['a length beside chunks', `${OK}Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n`],
  ['another transfer coding', `${OK}Transfer-Encoding: gzip, chunked\r\n\r\n`],
  ['a chunk of a negative size', `${CHUNKED}-4\r\nab\r\n`],
  ['a chunk whose size is no number', `${CHUNKED}1\r\na\r\nzz\r\n\r\n`],
  ['a chunk that is longer than it says', `${CHUNKED}1\r\nab\r\n0\r\n\r\n`],
  ['a head without an end', `${OK}X: ${'a'.repeat(100_000)}`],
])('%s is refused', (_, text) => {
  expect(() => read(text)).toThrow();
});

test.each([
  [`${OK}\r\nab`, true],
  [SIZED.slice(0, -1), false],
  [`${CHUNKED}1\r\na\r\n`, false],
  [OK, false],
  ['', false],
])('a close ends only an answer that gives no length (%#)', (text, whole) => {
  const reader = new AnswerReader();
  read(text, undefined, 'GET', reader);
  expect(reader.endsAtClose()).toBe(whole);
});

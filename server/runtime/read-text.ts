/** The body of an answer that is not trusted to end. */
export async function readText({ body }: Response, mostBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > mostBytes)
      throw new Error(`The answer is larger than ${mostBytes >> 20} MiB. Ask for less.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

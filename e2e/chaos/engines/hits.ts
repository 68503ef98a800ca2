/** Every hit of an OpenSearch index, a page at a time. `search` sends one query, and gives its hits. */
export async function allHits(sortedBy: string, search: (query: object) => Promise<any[]>) {
  const all: any[] = [];
  for (;;) {
    const hits = await search({ size: 5000, sort: [sortedBy], search_after: all.at(-1)?.sort });
    if (hits.length === 0) return all;
    all.push(...hits);
  }
}

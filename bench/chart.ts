// Each figure against its target, as SVG. A bar grows from the target: right if it is met, left if it is missed.
import { isMet } from './figure.ts';
import type { Figure, Result } from './figure.ts';

/** By the start of a figure's id, in the chart's order. */
const TITLES: Record<string, string> = {
  gateway: 'The gateway',
  hugegraph: 'HugeGraph',
  janusgraph: 'JanusGraph',
  watch: 'The watch',
  failover: 'Losing a server',
  indexing: 'Index work',
  scale: 'The control plane at scale',
  soak: 'The soak',
  dashboard: 'The dashboard',
};

const WIDTH = 1000;
const LINE = 22;
const X = { label: 20, value: 560, target: 575, zero: 780, verdict: 910 };
/** Bars are logarithmic, and end in a point when they are further from the target than the axis goes. */
const PER_DOUBLING = 50;
const DOUBLINGS = 2;

// It paints its own ground, as the page around it may not follow the system's theme.
const STYLE = `
  text { font: 13px system-ui, sans-serif; font-variant-numeric: tabular-nums; fill: #1f2328 }
  .ground { fill: #fff } .grid { stroke: #d1d9e0 } .axis { stroke: #59636e } .quiet { fill: #59636e }
  .met { fill: #1a7f37 } .missed { fill: #cf222e } .strong, .missed { font-weight: 600 }
  .end { text-anchor: end } .middle { text-anchor: middle }
  @media (prefers-color-scheme: dark) {
    text { fill: #f0f6fc }
    .ground { fill: #0d1117 } .grid { stroke: #3d444d } .axis { stroke: #9198a1 } .quiet { fill: #9198a1 }
    .met { fill: #3fb950 } .missed { fill: #ff7b72 }
  }`;

const escaped = (words: string) => words.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

const text = (x: number, y: number, words: string, style = '') =>
  `<text x="${x}" y="${y}"${style && ` class="${style}"`}>${escaped(words)}</text>`;

function amount(value: number, unit: string | undefined, digits = 3) {
  const number = value.toLocaleString('en', { maximumSignificantDigits: digits });
  return unit === undefined
    ? `${number}×`
    : unit.startsWith('%')
      ? number + unit
      : `${number} ${unit}`;
}

/** A narrow miss gets the digits that tell it from its target. */
function valueOf(figure: Figure) {
  const { value, target, unit } = figure;
  const looksMet = !isMet(figure) && amount(value, unit) === amount(target, unit);
  return amount(value, unit, looksMet ? 6 : 3);
}

/** How often the figure could double, or halve, and still meet its target. Negative when it is missed. */
function doublings(figure: Figure) {
  const { value, target } = figure;
  if (value === target) return 0;
  const distance = value > 0 && target > 0 ? Math.abs(Math.log2(value / target)) : Infinity;
  return isMet(figure) ? distance : -distance;
}

function bar(figure: Figure, y: number, style: string) {
  const margin = doublings(figure);
  const side = margin < 0 ? -1 : 1;
  const length = Math.max(3, Math.round(Math.min(Math.abs(margin), DOUBLINGS) * PER_DOUBLING));
  const point = Math.abs(margin) > DOUBLINGS ? 8 * side : 0;
  return `<path class="${style}" d="M${X.zero} ${y - 10}h${side * length}l${point} 6l${-point} 6H${X.zero}z"/>`;
}

function row(figure: Figure, y: number) {
  const [style, word] = isMet(figure) ? ['met', '✓ met'] : ['missed', '✗ missed'];
  return [
    text(X.label, y, figure.label),
    text(X.value, y, valueOf(figure), 'strong end'),
    text(
      X.target,
      y,
      `${figure.atMost ? '≤' : '≥'} ${amount(figure.target, figure.unit)}`,
      'quiet',
    ),
    bar(figure, y, style),
    text(X.verdict, y, word, style),
  ].join('');
}

function grid(top: number, bottom: number) {
  return Array.from({ length: 2 * DOUBLINGS + 1 }, (_, place) => {
    const step = place - DOUBLINGS;
    const x = X.zero + step * PER_DOUBLING;
    const line = `<path class="${step ? 'grid' : 'axis'}" d="M${x} ${top + 8}V${bottom}"/>`;
    return line + text(x, top, step ? `${2 ** Math.abs(step)}×` : 'target', 'quiet middle');
  });
}

export function drawChart(results: Result[]): string {
  const groupOf = ({ id }: Figure) => id.split('.')[0];
  const top = 2.5 * LINE;
  let y = top;
  const rows = [...new Set([...Object.keys(TITLES), ...results.map(groupOf)])].flatMap((group) => {
    const figures = results.filter((result) => groupOf(result) === group);
    if (!figures.length) return [];
    const heading = text(X.label, (y += LINE + 8), TITLES[group] ?? group, 'strong');
    return [heading, ...figures.map((figure) => row(figure, (y += LINE)))];
  });
  const machines = [...new Set(results.map(({ hardware }) => hardware))];
  const notes = machines.map((one, place) =>
    text(X.label, y + (place + 1.5) * LINE, `On ${one}`, 'quiet'),
  );
  const height = y + (machines.length + 1.5) * LINE;
  const title = `${results.filter(isMet).length} of ${results.length} targets are met`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" role="img">`,
    `<title>${title}</title>`,
    `<style>${STYLE}</style>`,
    `<rect class="ground" width="${WIDTH}" height="${height}" rx="6"/>`,
    text(X.label, 1.5 * LINE, title, 'strong'),
    text(X.zero - 20, 1.5 * LINE, '← worse', 'quiet end'),
    text(X.zero + 20, 1.5 * LINE, 'better →', 'quiet'),
    text(X.value, top, 'measured', 'quiet end'),
    text(X.target, top, 'target', 'quiet'),
    ...grid(top, y + 8),
    ...rows,
    ...notes,
    '</svg>\n',
  ].join('\n');
}

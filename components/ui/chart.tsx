import { useEffect, useRef } from 'react';
import type { ReactNode } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { colourIn, onThemeChange } from './canvas.ts';

export interface Plot {
  /** The first line is filled, and a second is dashed. */
  lines: number;
  tick: (value: number) => string;
  /** The steps that the axis may take. */
  steps?: number[];
  /** The least that the axis reaches, so that a small figure looks small. */
  floor: number;
}

interface Props {
  plot: Plot;
  label: string;
  /** Seconds, and then each line's values. */
  data: uPlot.AlignedData;
  from: number;
  to: number;
  /** The time under the pointer, in seconds. */
  onPoint: (at: number | undefined) => void;
}

const HEIGHT = 140;
const FONT = '11px "Inter Variable", sans-serif';

const minute = new Intl.DateTimeFormat('en', {
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});

/** A value between two gaps makes no line. */
function lonePoints({ data }: uPlot, line: number): number[] {
  const values = data[line] ?? [];
  const has = (place: number): boolean => typeof values[place] === 'number';
  return [...values.keys()].filter((place) => has(place) && !has(place - 1) && !has(place + 1));
}

function themed(name: string): (chart: uPlot) => string {
  return ({ root }) => colourIn(root, name);
}

function optionsOf(plot: Plot, width: number, onPoint: Props['onPoint']): uPlot.Options {
  const axis = { stroke: themed('muted'), font: FONT, ticks: { show: false } };
  const lines: uPlot.Series[] = [
    { stroke: themed('accent'), fill: themed('accent-soft') },
    { stroke: themed('ink'), dash: [4, 3] },
  ];
  return {
    width,
    height: HEIGHT,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false }, sync: { key: 'index' } },
    scales: { y: { range: (_, __, max) => [0, Math.max(plot.floor, 1.1 * (max || 0))] } },
    axes: [
      {
        ...axis,
        size: 24,
        space: 64,
        grid: { show: false },
        incrs: [60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 28_800],
        values: (_, times) => times.map((at) => minute.format(at * 1000)),
      },
      {
        ...axis,
        size: 48,
        space: 24,
        grid: { stroke: themed('line'), width: 1 },
        ...(plot.steps && { incrs: plot.steps }),
        values: (_, values) => values.map(plot.tick),
      },
    ],
    series: [
      {},
      ...lines.slice(0, plot.lines).map((line) => ({
        ...line,
        width: 1.5,
        points: { show: false, size: 4, fill: line.stroke, filter: lonePoints },
      })),
    ],
    hooks: {
      setCursor: [
        (chart) => {
          const { left = -1 } = chart.cursor;
          onPoint(left < 0 ? undefined : chart.posToVal(left, 'x'));
        },
      ],
    },
  };
}

/** Says which line a figure belongs to. */
export function LineKey({ dashed }: { dashed?: boolean }): ReactNode {
  const look = dashed ? 'border-dashed border-ink' : 'border-accent';
  return <span aria-hidden className={`mr-1.5 inline-block w-4 border-t-2 align-middle ${look}`} />;
}

/** `plot` and `onPoint` must keep their identity, or the chart is made anew. */
export function Chart({ plot, label, data, from, to, onPoint }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot>(null);

  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    const made = new uPlot(optionsOf(plot, element.clientWidth, onPoint), undefined, element);
    chart.current = made;
    const stopTheme = onThemeChange(() => made.redraw(false));
    const resizes = new ResizeObserver(() =>
      made.setSize({ width: element.clientWidth, height: HEIGHT }),
    );
    resizes.observe(element);
    return () => {
      resizes.disconnect();
      stopTheme();
      made.destroy();
    };
  }, [plot, onPoint]);

  useEffect(() => {
    chart.current?.batch((made: uPlot) => {
      made.setData(data, false);
      made.setScale('x', { min: from, max: to });
    });
  }, [plot, onPoint, data, from, to]);

  return <div ref={frame} role="img" aria-label={label} className="h-35 overflow-hidden" />;
}

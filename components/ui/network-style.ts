import type { StylesheetJson } from 'cytoscape';
import { colourIn } from './canvas.ts';

export function boxWidth(text: string): number {
  return Math.min(180, 20 + 7.5 * text.length);
}

/** Boxes and arrows, each with its `text`. A box has a `width`. */
export function networkStyle(container: HTMLElement): StylesheetJson {
  const colour = (name: string): string => colourIn(container, name);
  const text = {
    label: 'data(text)',
    'font-family': getComputedStyle(container).fontFamily,
    'text-max-width': '170px',
  };
  return [
    {
      selector: 'node',
      style: {
        ...text,
        'text-wrap': 'ellipsis',
        shape: 'round-rectangle',
        width: 'data(width)',
        height: 30,
        'font-size': 13,
        'text-valign': 'center',
        color: colour('ink'),
        'background-color': colour('accent-soft'),
        'border-color': colour('accent'),
        'border-width': 1,
      },
    },
    {
      selector: 'edge',
      style: {
        ...text,
        'text-wrap': 'wrap',
        'curve-style': 'bezier',
        'control-point-step-size': 48,
        width: 1.25,
        'font-size': 12,
        color: colour('muted'),
        'line-color': colour('muted'),
        'target-arrow-color': colour('muted'),
        'target-arrow-shape': 'triangle',
        'text-background-color': colour('surface'),
        'text-background-opacity': 1,
        'text-background-padding': '2px',
      },
    },
  ];
}

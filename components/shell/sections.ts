import {
  Activity,
  Bell,
  BookOpen,
  HeartCrack,
  LayoutGrid,
  ScrollText,
  Server,
  TextSearch,
  Waypoints,
} from 'lucide-react';
import type { LucideIcon } from 'lucide-react';

export interface Section {
  label: string;
  path: string;
  /** The addresses that belong to it. */
  owns: RegExp;
  icon: LucideIcon;
  /** Pressed after `g`, it leads there. */
  key: string;
}

export const REFERENCE: Section = {
  label: 'API reference',
  path: '/reference/',
  owns: /^\/reference\b/,
  icon: BookOpen,
  key: 'd',
};

export const SECTIONS: Section[] = [
  { label: 'Overview', path: '/', owns: /^\/$/, icon: LayoutGrid, key: 'o' },
  { label: 'Alerts', path: '/alerts/', owns: /^\/alerts\b/, icon: Bell, key: 'a' },
  {
    label: 'Graphs',
    path: '/graphs/',
    owns: /^\/(graphs?|schema|console)\b/,
    icon: Waypoints,
    key: 'g',
  },
  { label: 'Queries', path: '/queries/', owns: /^\/queries\b/, icon: Activity, key: 'q' },
  { label: 'Replicas', path: '/replicas/', owns: /^\/replicas?\b/, icon: Server, key: 'r' },
  {
    label: 'Indexes',
    path: '/indexes/',
    owns: /^\/(indexes|search-index)\b/,
    icon: TextSearch,
    key: 'i',
  },
  { label: 'Failures', path: '/failures/', owns: /^\/failures\b/, icon: HeartCrack, key: 'f' },
  { label: 'Activity', path: '/activity/', owns: /^\/activity\b/, icon: ScrollText, key: 'e' },
  REFERENCE,
];

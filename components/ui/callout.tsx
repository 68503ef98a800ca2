import { CircleCheck, CircleX, Info, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useIsOld } from '../data/age.tsx';
import { TONES } from './state-badge.tsx';
import type { Tone } from './state-badge.tsx';

const ICONS = {
  good: CircleCheck,
  busy: LoaderCircle,
  warn: TriangleAlert,
  bad: CircleX,
  neutral: Info,
};

/** Health that may be out of date is not drawn as health. */
function useTone(asked: Tone): Tone {
  return useIsOld() && asked === 'good' ? 'neutral' : asked;
}

export function ToneIcon({
  tone: asked,
  className = 'mt-0.5 size-4',
}: {
  tone: Tone;
  className?: string;
}): ReactNode {
  const tone = useTone(asked);
  const Icon = ICONS[tone];
  return (
    <Icon
      className={`${className} ${TONES[tone].text} ${tone === 'busy' ? 'motion-safe:animate-spin' : ''}`}
    />
  );
}

interface Props {
  tone: Tone;
  title: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Callout({ tone: asked, title, actions, children }: Props): ReactNode {
  const tone = useTone(asked);
  return (
    <div
      role={tone === 'bad' ? 'alert' : 'status'}
      data-tone={tone}
      className={`flex flex-wrap items-center gap-3 rounded-lg px-4 py-3 ${TONES[tone].fill}`}
    >
      <div className="flex min-w-0 flex-1 basis-64 gap-2.5">
        <ToneIcon tone={tone} />
        <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
          <p className="font-semibold">{title}</p>
          {children && <div className="space-y-2">{children}</div>}
        </div>
      </div>
      {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
    </div>
  );
}

/** Why a form's call failed, if it did. */
export function CallError({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <Callout tone="bad" title="That did not succeed">
        {error.message}
      </Callout>
    )
  );
}

/** An engine's own words, exactly as it gave them. */
export function EngineMessage({ children }: { children: string }): ReactNode {
  return (
    <samp className="block w-fit max-w-full rounded border bg-page px-2 py-1 text-xs leading-5 whitespace-pre-wrap text-ink wrap-anywhere">
      {children}
    </samp>
  );
}

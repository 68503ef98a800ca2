import { createContext, use } from 'react';
import type { ReactNode } from 'react';

export const CanOperateContext = createContext(true);

/** False for a viewer. The coordinator refuses a viewer's changes in any case. */
export function useCanOperate(): boolean {
  return use(CanOperateContext);
}

/** Wraps a control, or a link to one, that a viewer must not see. */
export function OperatorOnly(props: { children: ReactNode; otherwise?: ReactNode }): ReactNode {
  return useCanOperate() ? props.children : props.otherwise;
}

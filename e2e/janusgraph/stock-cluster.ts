import { startStockEngine } from '../support/stock-setup.ts';

export default () =>
  startStockEngine('JANUSGRAPH_RUN_DIR', () => import('../../scripts/engines/janusgraph.mjs'));

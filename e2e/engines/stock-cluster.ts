import { startStockEngine } from '../support/stock-setup.ts';

export default () =>
  startStockEngine('HUGEGRAPH_RUN_DIR', () => import('../../scripts/engines/hugegraph.mjs'));

import { stockConfig } from '../support/stock-config.ts';

// The doctor's tests cure the cluster again.
export default stockConfig('e2e/engines', ['doctor', 'healing']);

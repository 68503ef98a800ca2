import { stockConfig } from '../support/stock-config.ts';

export default stockConfig('e2e/janusgraph');

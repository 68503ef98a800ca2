import { afterAll, beforeAll, beforeEach, describe } from 'vitest';
import { testProcessFaults } from './support/index-faults.ts';
import { startIndexRig } from './support/index-rig.ts';
import type { IndexRig } from './support/index-rig.ts';
import { hasPostgres } from './support/postgres.ts';

describe.skipIf(!hasPostgres)('an index in PostgreSQL ends equal to its graph when', () => {
  let rig: IndexRig;
  beforeAll(async () => void (rig = await startIndexRig()));
  beforeEach(() => rig.heal());
  afterAll(() => rig?.stop());

  testProcessFaults(() => rig);
});

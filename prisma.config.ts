import { defineConfig } from 'prisma/config';

export default defineConfig({
  schema: 'prisma/schema',
  migrations: { path: 'prisma/migrations' },
  // Generating the client and comparing schemas need an address, but connect to nothing.
  datasource: { url: process.env.DATABASE_URL ?? 'postgresql://localhost/graphwarden' },
});

'use client';

export { Queries as default } from '../../components/queries/queries.tsx';

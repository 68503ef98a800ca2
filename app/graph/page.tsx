'use client';

export { GraphDetail as default } from '../../components/graphs/graph-detail.tsx';

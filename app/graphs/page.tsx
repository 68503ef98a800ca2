'use client';

export { GraphList as default } from '../../components/graphs/graph-list.tsx';

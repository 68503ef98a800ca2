'use client';

export { CreateGraph as default } from '../../../components/create/create-graph.tsx';

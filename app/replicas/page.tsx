'use client';

export { ReplicaList as default } from '../../components/replicas/replica-list.tsx';
